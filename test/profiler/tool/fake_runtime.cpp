#include "profiler/tool/fake_runtime.h"

#include <cstdlib>
#include <cstring>
#include <thread>

namespace aqlprof::test {
namespace {

amd_signal_t& raw_signal(hsa_signal_t signal) { return *reinterpret_cast<amd_signal_t*>(signal.handle); }

std::atomic_ref<int64_t> value_of(hsa_signal_t signal) {
  return std::atomic_ref(const_cast<int64_t&>(raw_signal(signal).value));
}

FakeRing& ring_of(const hsa_queue_t* queue) {
  return *static_cast<FakeRing*>(const_cast<hsa_queue_t*>(queue));
}

std::string kernel_name(hsa_executable_symbol_t symbol) { return "kernel_" + std::to_string(symbol.handle); }

constexpr auto kSucceed = [](auto...) { return HSA_STATUS_SUCCESS; };

void add_signals(CoreApiTable& core) {
  core.hsa_signal_create_fn = [](hsa_signal_value_t, uint32_t, const hsa_agent_t*, hsa_signal_t* signal) {
    signal->handle = reinterpret_cast<uint64_t>(new amd_signal_t{});
    return HSA_STATUS_SUCCESS;
  };
  core.hsa_signal_destroy_fn = [](hsa_signal_t signal) {
    delete &raw_signal(signal);
    return HSA_STATUS_SUCCESS;
  };
  core.hsa_signal_load_scacquire_fn = [](hsa_signal_t signal) { return value_of(signal).load(); };
  core.hsa_signal_load_relaxed_fn = core.hsa_signal_load_scacquire_fn;
  core.hsa_signal_silent_store_relaxed_fn = [](hsa_signal_t signal, hsa_signal_value_t value) {
    value_of(signal).store(value, std::memory_order_relaxed);
  };
  core.hsa_signal_subtract_screlease_fn = [](hsa_signal_t signal, hsa_signal_value_t value) {
    value_of(signal) -= value;
    value_of(signal).notify_all();
  };
  core.hsa_signal_wait_scacquire_fn = [](hsa_signal_t signal, hsa_signal_condition_t,
                                         hsa_signal_value_t below, uint64_t, hsa_wait_state_t) {
    if (value_of(signal) >= below) std::this_thread::sleep_for(std::chrono::microseconds(100));
    return value_of(signal).load();
  };
}

void add_queues(CoreApiTable& core) {
  // Only packets that are run aside ask for a queue.
  core.hsa_queue_create_fn = [](hsa_agent_t, uint32_t, hsa_queue_type32_t, tool::ErrorCallback, void*,
                                uint32_t, uint32_t, hsa_queue_t** queue) {
    *queue = &spare_ring();
    return HSA_STATUS_SUCCESS;
  };
  core.hsa_queue_destroy_fn = kSucceed;
  core.hsa_queue_inactivate_fn = kSucceed;
  core.hsa_queue_add_write_index_relaxed_fn = [](const hsa_queue_t* queue, uint64_t count) {
    return (ring_of(queue).reserved += count) - count;
  };
  core.hsa_queue_load_read_index_scacquire_fn = [](const hsa_queue_t* queue) {
    return ring_of(queue).read.load();
  };
  // Only doorbells are stored to.
  core.hsa_signal_store_screlease_fn = [](hsa_signal_t doorbell, hsa_signal_value_t index) {
    auto& ring = *reinterpret_cast<FakeRing*>(raw_signal(doorbell).reserved2);
    ring.rung = index + 1;
    while (ring.instant && ring.waiting() > 0) ring.run_one();
  };
}

// A kernel has its number as its handle. Executable 1 has kernels 1 to 100, and so on.
void add_kernels(tool::Runtime& hsa) {
  hsa.loader.hsa_ven_amd_loader_query_executable = [](const void* kernel, hsa_executable_t* executable) {
    executable->handle = (reinterpret_cast<uint64_t>(kernel) + 99) / 100;
    return HSA_STATUS_SUCCESS;
  };
  hsa.loader.hsa_ven_amd_loader_query_host_address = [](const void*, const void**) {
    return HSA_STATUS_ERROR;
  };
  hsa.core.hsa_executable_iterate_agent_symbols_fn = [](auto executable, auto agent, auto visit, auto data) {
    for (uint64_t left = 100; left > 0; --left)
      visit(executable, agent, {executable.handle * 100 + 1 - left}, data);
    return HSA_STATUS_SUCCESS;
  };
  hsa.core.hsa_executable_symbol_get_info_fn = [](hsa_executable_symbol_t symbol,
                                                  hsa_executable_symbol_info_t attribute, void* value) {
    const std::string name = kernel_name(symbol);
    if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_TYPE) *static_cast<uint32_t*>(value) = HSA_SYMBOL_KIND_KERNEL;
    if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT) *static_cast<uint64_t*>(value) = symbol.handle;
    if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH) *static_cast<uint32_t*>(value) = name.size();
    if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_NAME) name.copy(static_cast<char*>(value), name.size());
    return HSA_STATUS_SUCCESS;
  };
}

void add_memory(tool::Runtime& hsa) {
  hsa.amd.iterate_pools = kSucceed;
  hsa.amd.allow_access = kSucceed;
  hsa.amd.pointer_info = kSucceed;
  hsa.amd.pool_allocate = [](hsa_amd_memory_pool_t, size_t size, uint32_t, void** address) {
    return posix_memalign(address, 4096, size) == 0 ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  };
  hsa.amd.pool_free = [](void* address) {
    std::free(address);
    return HSA_STATUS_SUCCESS;
  };
  hsa.core.hsa_memory_copy_fn = [](void* to, const void* from, size_t size) {
    std::memcpy(to, from, size);
    return HSA_STATUS_SUCCESS;
  };
}

}  // namespace

const tool::Runtime& fake_runtime() {
  static const tool::Runtime runtime = [] {
    tool::Runtime hsa{.clock_hz = 100'000'000};
    add_signals(hsa.core);
    add_queues(hsa.core);
    add_kernels(hsa);
    add_memory(hsa);
    hsa.core.hsa_iterate_agents_fn = kSucceed;
    hsa.core.hsa_agent_get_info_fn = kSucceed;
    hsa.amd.set_profiler_enabled = kSucceed;
    hsa.amd.get_dispatch_time = [](hsa_agent_t, hsa_signal_t signal,
                                   hsa_amd_profiling_dispatch_time_t* time) {
      *time = {raw_signal(signal).start_ts, raw_signal(signal).end_ts};
      return HSA_STATUS_SUCCESS;
    };
    return hsa;
  }();
  return runtime;
}

FakeRing& spare_ring() {
  static FakeRing ring(true);
  return ring;
}

bool FakeSignal::fired() { return value_of(handle()) == 0; }

void FakeSignal::wait_and_rearm() {
  value_of(handle()).wait(1);
  value_of(handle()) = 1;
}

FakeRing::FakeRing(bool is_instant) : hsa_queue_t{}, instant(is_instant), slots(tool::HardwareQueue::kSlots) {
  base_address = slots.data();
  size = slots.size();
  doorbell.reserved2 = reinterpret_cast<uint64_t>(this);
  doorbell_signal.handle = reinterpret_cast<uint64_t>(&doorbell);
}

const tool::Packet& FakeRing::run_one() {
  const tool::Packet& packet = slots[read++ % slots.size()];
  if (packet.completion.handle != 0) {
    raw_signal(packet.completion).start_ts = 1000;
    raw_signal(packet.completion).end_ts = packet.is_dispatch() ? 3000 : 1000;
    --value_of(packet.completion);
  }
  return packet;
}

std::vector<tool::Packet> FakeRing::run(size_t count) {
  std::vector<tool::Packet> packets(std::min(count, waiting()));
  for (tool::Packet& packet : packets) packet = run_one();
  return packets;
}

FakeLane::FakeLane(tool::Device& device, bool is_instant)
    : ring(is_instant),
      queue(device, std::make_unique<tool::HardwareQueue>(device.hsa, &ring)),
      calls_(device.context.calls) {}

void FakeLane::submit(const tool::Packet& packet) {
  const tool::Submission submission{packet, &read_index_, submitted_++, calls_.origin()};
  queue.submit({&submission, 1});
}

tool::Packet fake_dispatch(uint64_t kernel, hsa_signal_t completion) {
  return std::bit_cast<tool::Packet>(hsa_kernel_dispatch_packet_t{
      .header = HSA_PACKET_TYPE_KERNEL_DISPATCH, .kernel_object = kernel, .completion_signal = completion});
}

}  // namespace aqlprof::test
