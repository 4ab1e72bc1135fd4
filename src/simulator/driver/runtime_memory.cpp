// The runtime's allocators, which we stand in front of to learn each allocation's flags and true size.
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <functional>
#include <utility>
#include <vector>

#include "simulator/driver/kfd.h"
#include "simulator/driver/runtime.h"
#include "simulator/driver/session.h"
#include "simulator/launch/allocators.h"

namespace aqlprof::sim::driver {
namespace {

using checks::Heap;

constexpr uint32_t kExecutablePoolFlag = 1 << 2;

// The runtime's own, once ours have taken their place in its table.
Allocators from_table;

bool is_in_table() { return from_table.free != nullptr; }

Allocators runtime_allocators() {
  if (is_in_table()) return from_table;
  return {RUNTIME(hsa_amd_memory_pool_allocate), RUNTIME(hsa_amd_memory_pool_free),
          RUNTIME(hsa_memory_allocate), RUNTIME(hsa_memory_free)};
}

uint64_t as_number(const void* address) { return reinterpret_cast<uint64_t>(address); }

bool accepts_executable_flag(hsa_amd_memory_pool_t pool) {
  void* probe = nullptr;
  const hsa_status_t status = runtime_allocators().pool_allocate(pool, 1, kExecutablePoolFlag, &probe);
  if (status == HSA_STATUS_SUCCESS) runtime_allocators().pool_free(probe);
  return status != HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

// ROCR 6.3 has the flag, but still asks the driver to make all memory executable. Later releases do not,
// so a program that leaves the flag out is held to their rule.
void note_plain_memory(hsa_amd_memory_pool_t pool, void* address) {
  static const bool has_flag = machine_folder() != nullptr && accepts_executable_flag(pool);
  if (has_flag) with_memory([&](Memory& memory) { memory.forbid_execution(as_number(address)); });
}

void give_back(const std::vector<uint64_t>& blocks) {
  for (const uint64_t block : blocks) runtime_allocators().pool_free(reinterpret_cast<void*>(block));
}

// False if there were none.
bool give_back_held_blocks() {
  std::vector<uint64_t> blocks;
  with_memory([&](Memory& memory) { blocks = memory.heap().let_go_of_all(); });
  give_back(blocks);
  return !blocks.empty();
}

hsa_status_t allocate_block(size_t size, void** address,
                            const std::function<hsa_status_t(size_t)>& allocate) {
  if (!machine_mode().execute || size == 0 || size > SIZE_MAX - Heap::kRedZone) return allocate(size);
  hsa_status_t status = allocate(size + Heap::kRedZone);
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES && give_back_held_blocks()) {
    status = allocate(size + Heap::kRedZone);
  }
  if (status == HSA_STATUS_SUCCESS) {
    with_memory([&](Memory& memory) { memory.add_block(as_number(*address), size); });
  }
  return status;
}

hsa_status_t free_block(void* address, hsa_status_t (*free)(void*)) {
  if (!machine_mode().execute) return free(address);
  using enum Heap::Block::State;
  Heap::Block::State state = kGone;
  std::vector<uint64_t> blocks;
  with_memory([&](Memory& memory) {
    const Heap::Block* block = memory.heap().holding(as_number(address));
    if (block != nullptr && block->address == as_number(address)) state = block->state;
    if (state == kLive) blocks = memory.heap().hold(as_number(address));
  });
  give_back(blocks);
  if (state == kGone) return free(address);
  return state == kLive ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

// Hides from the program that a block has a red zone, or is held.
void correct_pointer_info(const void* address, hsa_amd_pointer_info_t& info) {
  if (!machine_mode().execute || info.type != HSA_EXT_POINTER_TYPE_HSA) return;
  with_memory([&](Memory& memory) {
    const Heap::Block* block = memory.heap().holding(as_number(info.agentBaseAddress));
    if (block == nullptr || block->state == Heap::Block::State::kGone) return;
    info.sizeInBytes = block->size;
    if (block->state == Heap::Block::State::kHeld || as_number(address) - block->address >= block->size) {
      info.type = HSA_EXT_POINTER_TYPE_UNKNOWN;
    }
  });
}

hsa_status_t allocate_in_pool(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags, void** address) {
  const auto allocate = runtime_allocators().pool_allocate;
  const hsa_status_t status =
      allocate_block(size, address, [&](size_t bytes) { return allocate(pool, bytes, flags, address); });
  if (status == HSA_STATUS_SUCCESS && (flags & kExecutablePoolFlag) == 0) note_plain_memory(pool, *address);
  return status;
}

// A region is a pool by an older name, which takes no flags.
hsa_status_t allocate_in_region(hsa_region_t region, size_t size, void** address) {
  const auto allocate = runtime_allocators().allocate;
  const hsa_status_t status =
      allocate_block(size, address, [&](size_t bytes) { return allocate(region, bytes, address); });
  if (status == HSA_STATUS_SUCCESS) note_plain_memory({region.handle}, *address);
  return status;
}

constexpr Allocators kWatching = {
    allocate_in_pool, [](void* address) { return free_block(address, runtime_allocators().pool_free); },
    allocate_in_region, [](void* address) { return free_block(address, runtime_allocators().free); }};

template <typename Function>
hsa_status_t enter(Function exported, Function watching, auto... arguments) {
  if (exported == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  return (is_in_table() ? exported : watching)(arguments...);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void aqlprof_sim_move_allocators(Allocators* table) { from_table = std::exchange(*table, kWatching); }

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void** address) {
  return enter(RUNTIME(hsa_amd_memory_pool_allocate), kWatching.pool_allocate, pool, size, flags, address);
}

hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void** address) {
  return enter(RUNTIME(hsa_memory_allocate), kWatching.allocate, region, size, address);
}

hsa_status_t hsa_amd_memory_pool_free(void* address) {
  return enter(RUNTIME(hsa_amd_memory_pool_free), kWatching.pool_free, address);
}

hsa_status_t hsa_memory_free(void* address) {
  return enter(RUNTIME(hsa_memory_free), kWatching.free, address);
}

hsa_status_t hsa_amd_pointer_info(const void* address, hsa_amd_pointer_info_t* info,
                                  void* (*allocate)(size_t), uint32_t* agent_count, hsa_agent_t** agents) {
  const auto ask = RUNTIME(hsa_amd_pointer_info);
  if (ask == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  const hsa_status_t status = ask(address, info, allocate, agent_count, agents);
  if (status == HSA_STATUS_SUCCESS) correct_pointer_info(address, *info);
  return status;
}

hsa_status_t hsa_shut_down() {
  const auto shut_down = RUNTIME(hsa_shut_down);
  if (shut_down == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  if (machine_mode().execute) give_back_held_blocks();
  return shut_down();
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace aqlprof::sim::driver
