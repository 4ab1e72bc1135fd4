// The process's GPU address space: what has been allocated, and which GPUs may reach it.
#pragma once

#include <linux/kfd_ioctl.h>

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>

#include "simulator/checks/heap.h"
#include "simulator/checks/loaded_code.h"
#include "simulator/execute/executor.h"
#include "simulator/machine/machine.h"

namespace aqlprof::sim::driver {

struct Allocation {
  uint64_t address = 0;  // on the GPUs; also its handle
  uint64_t size = 0;
  uint32_t flags = 0;  // KFD_IOC_ALLOC_MEM_FLAGS_*
  uint32_t owner = 0;
  std::byte* bytes = nullptr;  // where it is in this process
  std::bitset<kMostGpus> mapped;
  bool holds_blocks = false;  // of the heap; then kernels may use only those, and code objects
};

// Functions that return int return 0, or an errno.
class Memory {
 public:
  int allocate(uint32_t gpu, kfd_ioctl_alloc_memory_of_gpu_args& args);
  int release(uint64_t handle);
  Allocation* by_handle(uint64_t handle);
  void forbid_execution(uint64_t address);
  void add_block(uint64_t address, uint64_t size);

  // Null unless all of the range lies in one allocation that is mapped for this GPU.
  const Allocation* find(uint32_t gpu, uint64_t address, uint64_t size) const;

  // What a kernel on this GPU may use round an address.
  execute::Region region(uint32_t gpu, uint64_t address) const;

  uint64_t free_vram(uint32_t gpu) const;
  // What the program has freed, and the heap still holds.
  uint64_t held_vram(uint32_t gpu) const;

  // Both are empty unless kernels are executed.
  checks::Heap& heap() { return heap_; }
  const checks::Heap& heap() const { return heap_; }
  checks::LoadedCode& code() { return code_; }
  const checks::LoadedCode& code() const { return code_; }

 private:
  const Allocation* holding(uint64_t address, uint64_t size) const;

  std::map<uint64_t, Allocation> allocations_;
  checks::Heap heap_;
  checks::LoadedCode code_;
  uint64_t used_vram_[kMostGpus] = {};
};

}  // namespace aqlprof::sim::driver
