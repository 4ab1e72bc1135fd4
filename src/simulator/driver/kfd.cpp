#include "simulator/driver/kfd.h"

#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "simulator/driver/profiler_request.h"
#include "simulator/driver/runtime.h"
#include "simulator/driver/scheduler.h"
#include "simulator/driver/stream_request.h"

namespace aqlprof::sim::driver {
namespace {

// As many as a process has doorbells.
constexpr uint32_t kMostQueues = 1024;
// Debian 12's headers lack it. It tells a debugger that the runtime has started or stopped.
constexpr uint32_t kRuntimeEnable = 0x25;

// Lets one switch pass its argument to handlers that each take a structure of their own.
struct Argument {
  void* pointer;
  template <typename T>
  operator T&() const {
    return *static_cast<T*>(pointer);
  }
};

// The driver's state for one process. Handlers return 0, or an errno.
class Kfd {
 public:
  Kfd() {
    for (uint32_t index = 0; index < machine_chips().size(); ++index) {
      gpus_.emplace_back(index, memory_, events_, [this] { scheduler_.wake(); });
      streams_.emplace_back(gpus_.back().device(), gpus_.back().chip().xccs);
    }
  }

  // By number alone, since the arguments have grown from one release to the next.
  int request(uint32_t number, Argument argument) {
    const auto event_id = [&] { return *static_cast<uint32_t*>(argument.pointer); };
    if (profiler_.has_number(number)) return profiler_.answer(argument.pointer);
    switch (number) {
      case _IOC_NR(AMDKFD_IOC_GET_VERSION):
        return get_version(argument);
      case _IOC_NR(AMDKFD_IOC_GET_PROCESS_APERTURES_NEW):
        return get_apertures(argument);
      case _IOC_NR(AMDKFD_IOC_GET_CLOCK_COUNTERS):
        return get_clocks(argument);
      case _IOC_NR(AMDKFD_IOC_SET_XNACK_MODE):
        return set_xnack_mode(argument);
      case _IOC_NR(AMDKFD_IOC_GET_TILE_CONFIG):
        return get_tile_config(argument);
      case _IOC_NR(AMDKFD_IOC_CREATE_EVENT):
        return events_.create(argument);
      case _IOC_NR(AMDKFD_IOC_DESTROY_EVENT):
        return events_.destroy(event_id());
      case _IOC_NR(AMDKFD_IOC_RESET_EVENT):
        return events_.reset(event_id());
      case _IOC_NR(AMDKFD_IOC_SET_EVENT):
        scheduler_.wake();
        return events_.set(event_id());
      case _IOC_NR(AMDKFD_IOC_WAIT_EVENTS):
        scheduler_.wake();
        return events_.wait(argument);
      case _IOC_NR(AMDKFD_IOC_ALLOC_QUEUE_GWS):
        return allocate_gws(argument);
      case StreamRequest::kNumber:
        return request_stream(argument);
      // These set up what we do not model.
      case kRuntimeEnable:
      case _IOC_NR(AMDKFD_IOC_ACQUIRE_VM):
      case _IOC_NR(AMDKFD_IOC_SET_MEMORY_POLICY):
      case _IOC_NR(AMDKFD_IOC_SET_SCRATCH_BACKING_VA):
      case _IOC_NR(AMDKFD_IOC_SET_TRAP_HANDLER):
      case _IOC_NR(AMDKFD_IOC_SET_CU_MASK):
        return 0;
      default:
        return request_while_paused(number, argument);
    }
  }

  void with_memory(const std::function<void(Memory&)>& use) {
    const auto paused = scheduler_.pause();
    use(memory_);
  }

 private:
  int request_while_paused(uint32_t number, Argument argument) {
    const auto paused = scheduler_.pause();
    switch (number) {
      case _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU):
        return allocate(argument);
      case _IOC_NR(AMDKFD_IOC_FREE_MEMORY_OF_GPU):
        return release(argument);
      case _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU):
        return set_mapped<kfd_ioctl_map_memory_to_gpu_args>(argument, true);
      case _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU):
        return set_mapped<kfd_ioctl_unmap_memory_from_gpu_args>(argument, false);
      case _IOC_NR(AMDKFD_IOC_AVAILABLE_MEMORY):
        return get_available_memory(argument);
      case _IOC_NR(AMDKFD_IOC_CREATE_QUEUE):
        return create_queue(argument);
      case _IOC_NR(AMDKFD_IOC_UPDATE_QUEUE):
        return update_queue(argument);
      case _IOC_NR(AMDKFD_IOC_DESTROY_QUEUE):
        return destroy_queue(argument);
      default:
        return EINVAL;
    }
  }

  int request_stream(StreamRequest::Arguments& args) {
    const AttachedGpu* gpu = gpu_with_id(args.gpu_id);
    return gpu != nullptr ? streams_[gpu->index()].answer(args) : EINVAL;
  }

  AttachedGpu* gpu_with_id(uint32_t id) {
    return id - kFirstGpuId < gpus_.size() ? &gpus_[id - kFirstGpuId] : nullptr;
  }

  int get_version(kfd_ioctl_get_version_args& args) const {
    args = {1, profiler_.driver_minor_version()};
    return 0;
  }

  static int allocate_gws(kfd_ioctl_alloc_queue_gws_args& args) {
    args.first_gws = 0;
    return args.num_gws <= kGwsSlots ? 0 : EINVAL;
  }

  int get_apertures(kfd_ioctl_get_process_apertures_new_args& args) {
    // The runtime asks this as it starts, and is by then able to answer a question.
    report_unknown_targets();
    auto* apertures = reinterpret_cast<kfd_process_device_apertures*>(args.kfd_process_device_apertures_ptr);
    const uint32_t room = std::exchange(args.num_of_nodes, gpus_.size());
    if (room != 0) args.num_of_nodes = std::min(room, args.num_of_nodes);
    for (uint32_t index = 0; index < std::min(room, args.num_of_nodes); ++index) {
      apertures[index] = {.lds_base = execute::kLdsAperture,
                          .lds_limit = execute::kLdsAperture | UINT32_MAX,
                          .scratch_base = execute::kScratchAperture,
                          .scratch_limit = execute::kScratchAperture | UINT32_MAX,
                          .gpuvm_base = 0x10000,
                          .gpuvm_limit = (uint64_t{1} << 47) - 1,
                          .gpu_id = kFirstGpuId + index};
    }
    return 0;
  }

  static int get_clocks(kfd_ioctl_get_clock_counters_args& args) {
    args.system_clock_freq = 1'000'000'000;
    args.system_clock_counter = args.cpu_clock_counter = now_ns();
    args.gpu_clock_counter = gpu_ticks(args.system_clock_counter);
    return 0;
  }

  // A negative mode asks for the present one. Page faults are never retried.
  static int set_xnack_mode(kfd_ioctl_set_xnack_mode_args& args) {
    return std::exchange(args.xnack_enabled, 0) > 0 ? EPERM : 0;
  }

  // HIP starts the runtime's image support, which asks how images are laid out. The values are
  // GB_ADDR_CONFIG of Vega 10 and of Cyan Skillfish.
  int get_tile_config(kfd_ioctl_get_tile_config_args& args) {
    const AttachedGpu* gpu = gpu_with_id(args.gpu_id);
    if (gpu == nullptr) return EINVAL;
    args.gb_addr_config = gpu->chip().rdna() ? 0x00100044 : 0x2a114042;
    args.num_tile_configs = args.num_macro_tile_configs = args.num_banks = args.num_ranks = 0;
    return 0;
  }

  int allocate(kfd_ioctl_alloc_memory_of_gpu_args& args) {
    const AttachedGpu* gpu = gpu_with_id(args.gpu_id);
    return gpu != nullptr ? memory_.allocate(gpu->index(), args) : EINVAL;
  }

  int release(kfd_ioctl_free_memory_of_gpu_args& args) {
    const Allocation* allocation = memory_.by_handle(args.handle);
    if (allocation != nullptr && allocation->mapped.any()) return EBUSY;
    return memory_.release(args.handle);
  }

  template <typename Args>
  int set_mapped(Args& args, bool mapped) {
    Allocation* allocation = memory_.by_handle(args.handle);
    if (allocation == nullptr) return EINVAL;
    const std::span ids(reinterpret_cast<const uint32_t*>(args.device_ids_array_ptr), args.n_devices);
    for (; args.n_success < ids.size(); ++args.n_success) {
      AttachedGpu* gpu = gpu_with_id(ids[args.n_success]);
      if (gpu == nullptr) return EINVAL;
      if (!mapped) gpu->checked([&] { gpu->device().write_back(); });
      allocation->mapped[gpu->index()] = mapped;
    }
    if ((allocation->flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) != 0) {
      set_doorbells(allocation->owner, mapped ? reinterpret_cast<uint64_t*>(allocation->bytes) : nullptr);
    }
    return 0;
  }

  // The runtime maps a GPU's doorbells after it has made the first queue there.
  void set_doorbells(uint32_t gpu, uint64_t* page) {
    if (std::exchange(doorbells_[gpu], page) == page) return;
    for (auto& [id, queue] : scheduler_.queues()) {
      if (queue.gpu().index() == gpu) queue.attach_doorbell(page != nullptr ? page + id : nullptr);
    }
  }

  int get_available_memory(kfd_ioctl_get_available_memory_args& args) {
    const AttachedGpu* gpu = gpu_with_id(args.gpu_id);
    if (gpu == nullptr) return EINVAL;
    args.available = memory_.free_vram(gpu->index()) + memory_.held_vram(gpu->index());
    return 0;
  }

  int create_queue(kfd_ioctl_create_queue_args& args) {
    AttachedGpu* gpu = gpu_with_id(args.gpu_id);
    if (gpu == nullptr || args.queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL) return EINVAL;
    uint32_t id = 0;
    while (scheduler_.queues().contains(id)) ++id;
    if (id == kMostQueues) return ENOMEM;
    // Our own threads could not load LLVM while the program waits for a kernel in a library's constructor.
    if (machine_mode().execute) gpu->checked([&] { gpu->units(); });

    Queue& queue = scheduler_.queues().try_emplace(id, ++queues_made_, *gpu, events_, args).first->second;
    if (uint64_t* page = doorbells_[gpu->index()]) queue.attach_doorbell(page + id);
    args.queue_id = id;
    args.doorbell_offset = id * sizeof(uint64_t);
    warn_if_oversubscribed(*gpu);
    scheduler_.wake();
    return 0;
  }

  void warn_if_oversubscribed(const AttachedGpu& gpu) {
    const auto queues = std::ranges::count_if(scheduler_.queues(),
                                              [&](const auto& entry) { return &entry.second.gpu() == &gpu; });
    if (queues <= gpu.chip().cp_queues || oversubscribed_[gpu.index()]) return;
    oversubscribed_.set(gpu.index());
    tell(fmt::format(
        "warning: process {} has more than the {} hardware queues of GPU {} ({}). A real one would "
        "be oversubscribed, and slow down or hang.",
        getpid(), gpu.chip().cp_queues, gpu.index(), gpu.chip().name));
  }

  int update_queue(kfd_ioctl_update_queue_args& args) {
    if (!scheduler_.queues().contains(args.queue_id)) return EINVAL;
    const bool active = (args.queue_percentage & 0xff) != 0;
    scheduler_.queues().at(args.queue_id).set_ring(active ? args.ring_base_address : 0, args.ring_size);
    return 0;
  }

  int destroy_queue(kfd_ioctl_destroy_queue_args& args) {
    return scheduler_.queues().erase(args.queue_id) != 0 ? 0 : EINVAL;
  }

  ProfilerRequest profiler_;
  Events events_;
  Memory memory_;
  std::deque<AttachedGpu> gpus_;
  std::deque<StreamRequest> streams_;
  uint64_t* doorbells_[kMostGpus] = {};
  uint32_t queues_made_ = 0;
  std::bitset<kMostGpus> oversubscribed_;
  Scheduler scheduler_;
};

// Never destroyed: programs use the GPU from their exit handlers.
std::atomic<Kfd*> process_kfd = nullptr;
std::mutex starting_kfd;

// As in Linux, a forked child shares nothing with its parent's GPU state.
[[gnu::constructor]] void forget_kfd_on_fork() {
  pthread_atfork([] { starting_kfd.lock(); }, [] { starting_kfd.unlock(); },
                 [] {
                   process_kfd = nullptr;
                   starting_kfd.unlock();
                 });
}

Kfd& kfd() {
  if (process_kfd == nullptr) {
    const std::lock_guard lock(starting_kfd);
    if (process_kfd == nullptr) process_kfd = new Kfd;
  }
  return *process_kfd;
}

}  // namespace

void with_memory(const std::function<void(Memory&)>& use) { kfd().with_memory(use); }

int kfd_request(unsigned long request, void* argument) {
  if (_IOC_TYPE(request) != AMDKFD_IOCTL_BASE) return ENOTTY;
  return argument != nullptr ? kfd().request(_IOC_NR(request), {argument}) : EFAULT;
}

}  // namespace aqlprof::sim::driver
