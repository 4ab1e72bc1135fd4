// For a tool that traces a program's allocations. The simulator stands in front of the runtime's functions,
// and so above any tool, which would see its red zones and its late frees as the program's own.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

namespace aqlprof::sim {

struct Allocators {
  decltype(&hsa_amd_memory_pool_allocate) pool_allocate = nullptr;
  decltype(&hsa_amd_memory_pool_free) pool_free = nullptr;
  decltype(&hsa_memory_allocate) allocate = nullptr;
  decltype(&hsa_memory_free) free = nullptr;
};

}  // namespace aqlprof::sim

// Takes the functions of the runtime's table, and gives the simulator's to put there. From then on, its
// exported ones only pass a call on. Null without the simulator.
extern "C" [[gnu::weak, gnu::visibility("default")]] void aqlprof_sim_move_allocators(
    aqlprof::sim::Allocators* table);
