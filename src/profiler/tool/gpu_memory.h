// The memory that the library asks for, from the pools that one GPU can reach.
#pragma once

#include <aqlprofile-sdk/aql_profile_v2.h>

#include "profiler/tool/runtime.h"

namespace aqlprof::tool {

class GpuMemory {
 public:
  GpuMemory(const Runtime& hsa, hsa_agent_t gpu);

  // The library's three callbacks. Their last argument is a GpuMemory.
  static hsa_status_t allocate(void** address, uint64_t size, aqlprofile_buffer_desc_flags_t flags,
                               void* self);
  static void release(void* address, void* self);
  static hsa_status_t copy(void* to, const void* from, size_t size, void* self);

 private:
  hsa_status_t allocate_commands(void** address, size_t size) const;

  const Runtime& hsa_;
  hsa_agent_t gpu_;
  hsa_amd_memory_pool_t system_{};
  hsa_amd_memory_pool_t kernarg_{};
  hsa_amd_memory_pool_t vram_{};
};

}  // namespace aqlprof::tool
