// The process's GPU address space: what has been allocated, and which GPUs may reach it.
#pragma once

#include <linux/kfd_ioctl.h>

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>

#include "simulator/machine/machine.h"

namespace aqlprof::sim::driver {

struct Allocation {
  uint64_t address = 0;  // on the GPUs; also its handle
  uint64_t size = 0;
  uint32_t flags = 0;  // KFD_IOC_ALLOC_MEM_FLAGS_*
  uint32_t owner = 0;
  std::byte* bytes = nullptr;  // where it is in this process
  std::bitset<kMostGpus> mapped;
};

// Functions that return int return 0, or an errno.
class Memory {
 public:
  int allocate(uint32_t gpu, kfd_ioctl_alloc_memory_of_gpu_args& args);
  int release(uint64_t handle);
  Allocation* by_handle(uint64_t handle);
  void forbid_execution(uint64_t address);

  // Null unless all of the range lies in one allocation that is mapped for this GPU.
  const Allocation* find(uint32_t gpu, uint64_t address, uint64_t size) const;

  uint64_t free_vram(uint32_t gpu) const;

 private:
  const Allocation* holding(uint64_t address, uint64_t size) const;

  std::map<uint64_t, Allocation> allocations_;
  uint64_t used_vram_[kMostGpus] = {};
};

}  // namespace aqlprof::sim::driver
