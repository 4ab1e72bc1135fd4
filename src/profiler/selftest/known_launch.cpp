// aqlprof-known-launch NODE GENERATION sleep|instructions: a plain HSA program that runs kLaunches on one
// GPU.
//
// Its kernel is a descriptor and machine code in executable memory, as ROCR's own copy kernels are. So it
// needs no compiler, and no code object for each target.
#include "profiler/selftest/known_launch.h"

#include <dlfcn.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <iostream>
#include <vector>

#include "isa/descriptor.h"

namespace aqlprof::selftest {
namespace {

struct Kernel {
  isa::Descriptor descriptor{};
  alignas(1024) std::array<uint32_t, 768> code{};
};

// It sleeps for a moment, and touches neither registers nor memory. Or it runs kInstructions.
Kernel make_kernel(uint32_t generation, bool sleeps) {
  const bool renumbered = generation >= 11;
  const uint32_t s_sleep = renumbered ? 0xbf830000 : 0xbf8e0000;
  const uint32_t s_endpgm = renumbered ? 0xbfb00000 : 0xbf810000;

  Kernel kernel;
  kernel.descriptor.entry_offset = offsetof(Kernel, code);
  if (wave_size(generation) == 32) kernel.descriptor.properties = 1 << 10;  // wave32
  kernel.code.fill(s_endpgm);                                               // the GPU fetches ahead
  if (sleeps) {
    kernel.code[0] = s_sleep | 4;
    return kernel;
  }
  const std::vector<uint32_t> encodings[kInstructions.size()] = {
      {0x7e000280},                                    // v_mov_b32 v0, 0
      {0x80008080},                                    // s_add_u32 s0, 0, 0
      {generation >= 10 ? 0xd8340000 : 0xd81a0000, 0}  // ds_write_b32 v0, v0
  };
  uint32_t* next = kernel.code.data();
  for (size_t kind = 0; kind < kInstructions.size(); ++kind) {
    for (uint32_t i = 0; i < kInstructions[kind].count; ++i)
      next = std::ranges::copy(encodings[kind], next).out;
  }
  return kernel;
}

void must(const char* action, hsa_status_t status) {
  if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK) return;
  const char* cause = "";
  hsa_status_string(status, &cause);
  throw std::runtime_error(std::string("cannot ") + action + ": " + cause);
}

// The GPU at a node, and system memory that it can reach.
struct Search {
  uint32_t node;
  hsa_agent_t gpu{};
  hsa_amd_memory_pool_t pool{};

  static hsa_status_t visit_pool(hsa_amd_memory_pool_t pool, void* self) {
    uint32_t flags = 0;
    hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT) != 0) static_cast<Search*>(self)->pool = pool;
    return HSA_STATUS_SUCCESS;
  }

  static hsa_status_t visit_agent(hsa_agent_t agent, void* self) {
    hsa_device_type_t type{};
    uint32_t node = 0;
    hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
    hsa_agent_get_info(agent, HSA_AGENT_INFO_NODE, &node);
    Search& search = *static_cast<Search*>(self);
    if (type == HSA_DEVICE_TYPE_GPU && node == search.node) search.gpu = agent;
    if (type != HSA_DEVICE_TYPE_CPU || search.pool.handle != 0) return HSA_STATUS_SUCCESS;
    return hsa_amd_agent_iterate_memory_pools(agent, visit_pool, self);
  }
};

void* executable_memory(const Search& found, size_t bytes) {
  // A runtime that refuses this flag makes all memory executable.
  constexpr uint32_t kExecutable = 1 << 2;
  void* memory = nullptr;
  if (hsa_amd_memory_pool_allocate(found.pool, bytes, kExecutable, &memory) != HSA_STATUS_SUCCESS) {
    must("allocate memory", hsa_amd_memory_pool_allocate(found.pool, bytes, 0, &memory));
  }
  must("map memory", hsa_amd_agents_allow_access(1, &found.gpu, nullptr, memory));
  return memory;
}

// The queue is empty, and has never wrapped.
void run_alone(hsa_queue_t& queue, const Launch& launch, const void* kernel, hsa_signal_t done) {
  constexpr uint16_t kHeader = HSA_PACKET_TYPE_KERNEL_DISPATCH | 1 << HSA_PACKET_HEADER_BARRIER |
                               HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                               HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
  hsa_signal_store_relaxed(done, 1);
  const auto index = static_cast<hsa_signal_value_t>(hsa_queue_add_write_index_relaxed(&queue, 1));
  auto& packet = static_cast<hsa_kernel_dispatch_packet_t*>(queue.base_address)[index];
  packet = {.header = HSA_PACKET_TYPE_INVALID,
            .setup = 1,
            .workgroup_size_x = launch.workgroup_size,
            .workgroup_size_y = 1,
            .workgroup_size_z = 1,
            .grid_size_x = launch.workgroups * launch.workgroup_size,
            .grid_size_y = 1,
            .grid_size_z = 1,
            .group_segment_size = sizeof(uint32_t),
            .kernel_object = reinterpret_cast<uint64_t>(kernel),
            .completion_signal = done};
  std::atomic_ref(packet.header).store(kHeader);
  hsa_signal_store_screlease(queue.doorbell_signal, index);
  while (hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED) !=
         0) {
  }
}

void name_runtime() {
  Dl_info library{};
  dladdr(dlsym(RTLD_NEXT, "hsa_init"), &library);
  std::cout << kRuntimeLabel << std::filesystem::canonical(library.dli_fname).string() << std::endl;
}

void launch(uint32_t node, uint32_t generation, bool sleeps) {
  must("start HSA", hsa_init());
  Search found{node};
  must("list the agents", hsa_iterate_agents(Search::visit_agent, &found));
  if (found.gpu.handle == 0) {
    hsa_shut_down();
    throw std::runtime_error("this HSA runtime does not offer the GPU; a newer ROCm may know it");
  }
  auto* kernel = new (executable_memory(found, sizeof(Kernel))) Kernel(make_kernel(generation, sleeps));
  hsa_queue_t* queue = nullptr;
  hsa_signal_t done{};
  must("make a queue", hsa_queue_create(found.gpu, 64, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, UINT32_MAX,
                                        UINT32_MAX, &queue));
  must("make a signal", hsa_signal_create(0, 0, nullptr, &done));
  for (const Launch& each : kLaunches) run_alone(*queue, each, kernel, done);
  hsa_signal_destroy(done);
  hsa_queue_destroy(queue);
  hsa_amd_memory_pool_free(kernel);
  hsa_shut_down();
}

}  // namespace
}  // namespace aqlprof::selftest

int main(int argc, char** argv) {
  using namespace aqlprof::selftest;
  alarm(kPatienceSeconds);
  try {
    if (argc != 4) throw std::invalid_argument("this program is for `aqlprof selftest` to run");
    name_runtime();
    launch(std::stoul(argv[1]), std::stoul(argv[2]), argv[3] == std::string_view("sleep"));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
