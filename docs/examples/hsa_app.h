// The least that a program needs to run a kernel on HSA. Nothing here is about profiling.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

// The folder of the compiled kernels.
#ifndef KERNEL_DIR
#define KERNEL_DIR "."
#endif

namespace hsa_app {

inline void check(hsa_status_t status, const std::string& what) {
  if (status == HSA_STATUS_SUCCESS) return;
  const char* text = "unknown error";
  hsa_status_string(status, &text);
  throw std::runtime_error("cannot " + what + ": " + text);
}

struct Runtime {
  Runtime() { check(hsa_init(), "start HSA"); }
  ~Runtime() { hsa_shut_down(); }
  Runtime(const Runtime&) = delete;
};

template <typename T>
T agent_info(hsa_agent_t agent, int attribute) {
  T value{};
  check(hsa_agent_get_info(agent, static_cast<hsa_agent_info_t>(attribute), &value), "query an agent");
  return value;
}

template <typename T>
hsa_status_t collect(T item, void* list) {
  static_cast<std::vector<T>*>(list)->push_back(item);
  return HSA_STATUS_SUCCESS;
}

inline std::vector<hsa_agent_t> agents(hsa_device_type_t type) {
  std::vector<hsa_agent_t> all;
  check(hsa_iterate_agents(collect, &all), "list the agents");
  std::erase_if(all, [&](hsa_agent_t agent) {
    return agent_info<hsa_device_type_t>(agent, HSA_AGENT_INFO_DEVICE) != type;
  });
  return all;
}

inline hsa_amd_memory_pool_t find_pool(hsa_agent_t agent, uint32_t wanted_flag) {
  std::vector<hsa_amd_memory_pool_t> pools;
  check(hsa_amd_agent_iterate_memory_pools(agent, collect, &pools), "list the memory pools");
  for (const hsa_amd_memory_pool_t pool : pools) {
    uint32_t flags = 0;
    hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    if ((flags & wanted_flag) != 0) return pool;
  }
  throw std::runtime_error("an agent lacks a memory pool");
}

using Buffer = std::unique_ptr<void, decltype(&hsa_amd_memory_pool_free)>;

class Gpu {
 public:
  explicit Gpu(size_t index = 0) {
    const std::vector<hsa_agent_t> gpus = agents(HSA_DEVICE_TYPE_GPU);
    if (index >= gpus.size()) throw std::runtime_error("the HSA runtime sees no such GPU");
    agent_ = gpus[index];
  }

  hsa_agent_t agent() const { return agent_; }
  std::string target() const { return agent_info<std::array<char, 64>>(agent_, HSA_AGENT_INFO_NAME).data(); }
  std::string product() const {
    return agent_info<std::array<char, 64>>(agent_, HSA_AMD_AGENT_INFO_PRODUCT_NAME).data();
  }
  uint32_t wave_size() const { return agent_info<uint32_t>(agent_, HSA_AGENT_INFO_WAVEFRONT_SIZE); }

  // System memory that both sides reach: for kernel arguments and results.
  Buffer host_memory(size_t size, uint32_t flags = 0) const {
    return allocate(
        find_pool(agents(HSA_DEVICE_TYPE_CPU).at(0), HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT), size,
        flags);
  }

  // The same, for commands, which the GPU fetches only from executable memory. A runtime that refuses
  // the flag (HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG) makes all memory executable.
  Buffer command_memory(size_t size) const {
    constexpr uint32_t kExecutable = 1 << 2;
    try {
      return host_memory(size, kExecutable);
    } catch (const std::runtime_error&) {
      return host_memory(size);
    }
  }

  // VRAM, which the CPU reaches only through hsa_memory_copy.
  Buffer device_memory(size_t size) const {
    return allocate(find_pool(agent_, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED), size, 0);
  }

 private:
  Buffer allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags) const {
    void* address = nullptr;
    check(hsa_amd_memory_pool_allocate(pool, size, flags, &address), "allocate memory");
    Buffer buffer(address, hsa_amd_memory_pool_free);
    check(hsa_amd_agents_allow_access(1, &agent_, nullptr, address), "map memory");
    return buffer;
  }

  hsa_agent_t agent_{};
};

class Kernel {
 public:
  // Loads `folder`/<the GPU's target>.hsaco.
  Kernel(const Gpu& gpu, const std::string& folder, const std::string& name) {
    const std::string path = folder + "/" + gpu.target() + ".hsaco";
    std::ostringstream bytes;
    if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf())) {
      throw std::runtime_error("cannot read " + path +
                               "; make it with: clang -x cl -cl-no-stdinc --target=amdgcn-amd-amdhsa "
                               "-mcode-object-version=4 -nogpulib -O2 -mcpu=" +
                               gpu.target() + " kernels.cl -o " + path);
    }
    code_ = bytes.str();
    const hsa_agent_t agent = gpu.agent();
    hsa_executable_symbol_t symbol;
    check(hsa_code_object_reader_create_from_memory(code_.data(), code_.size(), &reader_), "read " + path);
    check(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr,
                                    &executable_),
          "make an executable");
    check(hsa_executable_load_agent_code_object(executable_, agent, reader_, nullptr, nullptr),
          "load " + path);
    check(hsa_executable_freeze(executable_, nullptr), "freeze " + path);
    check(hsa_executable_get_symbol_by_name(executable_, (name + ".kd").c_str(), &agent, &symbol),
          "find " + name);
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &packet_.kernel_object);
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE,
                                   &packet_.group_segment_size);
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
                                   &packet_.private_segment_size);
  }

  ~Kernel() {
    hsa_executable_destroy(executable_);
    hsa_code_object_reader_destroy(reader_);
  }
  Kernel(const Kernel&) = delete;

  hsa_kernel_dispatch_packet_t dispatch(uint32_t work_items, uint16_t workgroup,
                                        void* arguments = nullptr) const {
    hsa_kernel_dispatch_packet_t packet = packet_;
    packet.setup = 1;  // dimensions
    packet.grid_size_x = work_items;
    packet.workgroup_size_x = workgroup;
    packet.grid_size_y = packet.grid_size_z = packet.workgroup_size_y = packet.workgroup_size_z = 1;
    packet.kernarg_address = arguments;
    return packet;
  }

 private:
  std::string code_;
  hsa_code_object_reader_t reader_{};
  hsa_executable_t executable_{};
  hsa_kernel_dispatch_packet_t packet_{};
};

class Signal {
 public:
  explicit Signal(hsa_signal_value_t value = 1) {
    check(hsa_signal_create(value, 0, nullptr, &signal_), "make a signal");
  }
  ~Signal() { hsa_signal_destroy(signal_); }
  Signal(const Signal&) = delete;

  operator hsa_signal_t() const { return signal_; }

  void wait() const {
    while (hsa_signal_wait_scacquire(signal_, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                     HSA_WAIT_STATE_BLOCKED) >= 1) {
    }
  }

 private:
  hsa_signal_t signal_{};
};

// A packet's header is its type, with any of these.
inline constexpr uint16_t kBarrier = 1 << HSA_PACKET_HEADER_BARRIER;  // after all earlier packets have ended
inline constexpr uint16_t kFences = HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                                    HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;

class Queue {
 public:
  explicit Queue(const Gpu& gpu, uint32_t slots = 64) {
    check(hsa_queue_create(gpu.agent(), slots, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, UINT32_MAX, UINT32_MAX,
                           &queue_),
          "make a queue");
  }
  ~Queue() { hsa_queue_destroy(queue_); }
  Queue(const Queue&) = delete;

  hsa_queue_t* get() const { return queue_; }

  // Takes a dispatch, a barrier-AND or a vendor packet.
  template <typename Packet>
  void submit(Packet packet, uint16_t flags = kBarrier | kFences, hsa_signal_t done = {}) const {
    static_assert(sizeof packet == 64);
    uint16_t type = HSA_PACKET_TYPE_VENDOR_SPECIFIC;
    if (std::is_same_v<Packet, hsa_kernel_dispatch_packet_t>) type = HSA_PACKET_TYPE_KERNEL_DISPATCH;
    if (std::is_same_v<Packet, hsa_barrier_and_packet_t>) type = HSA_PACKET_TYPE_BARRIER_AND;
    packet.completion_signal = done;

    const uint64_t index = hsa_queue_add_write_index_relaxed(queue_, 1);
    while (index - hsa_queue_load_read_index_scacquire(queue_) >= queue_->size) std::this_thread::yield();
    // The header comes last: it hands the slot to the GPU.
    auto* slot = static_cast<uint16_t*>(queue_->base_address) + index % queue_->size * 32;
    std::memcpy(slot + 1, reinterpret_cast<const uint16_t*>(&packet) + 1, sizeof packet - sizeof *slot);
    std::atomic_ref(*slot).store(type | flags, std::memory_order_release);
    hsa_signal_store_screlease(queue_->doorbell_signal, static_cast<hsa_signal_value_t>(index));
  }

  // Submits a packet, and waits until it has ended.
  template <typename Packet>
  void run(const Packet& packet, uint16_t flags = kBarrier | kFences) const {
    const Signal done;
    submit(packet, flags, done);
    done.wait();
  }

 private:
  hsa_queue_t* queue_ = nullptr;
};

}  // namespace hsa_app
