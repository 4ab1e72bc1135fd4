#include "profiler/tool/gpu_memory.h"

#include <cstring>

namespace aqlprof::tool {
namespace {

// HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG, which the headers of ROCR 5 lack.
constexpr uint32_t kExecutable = 1 << 2;

// Keeps `found` if it is set. A pool must have all of `wanted` and none of `unwanted`.
void find_pool(const Runtime& hsa, hsa_agent_t agent, uint32_t wanted, uint32_t unwanted,
               hsa_amd_memory_pool_t& found) {
  for_each<hsa_amd_memory_pool_t>(
      [&](auto... callback) { return hsa.amd.iterate_pools(agent, callback...); },
      [&](hsa_amd_memory_pool_t pool) {
        hsa_amd_segment_t segment{};
        uint32_t flags = 0;
        bool usable = false;
        hsa.amd.pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
        hsa.amd.pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
        hsa.amd.pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &usable);
        if (found.handle == 0 && usable && segment == HSA_AMD_SEGMENT_GLOBAL &&
            (flags & (wanted | unwanted)) == wanted) {
          found = pool;
        }
      });
}

}  // namespace

GpuMemory::GpuMemory(const Runtime& hsa, hsa_agent_t gpu) : hsa_(hsa), gpu_(gpu) {
  constexpr uint32_t kKernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
  for_each<hsa_agent_t>(hsa.core.hsa_iterate_agents_fn, [&](hsa_agent_t agent) {
    hsa_device_type_t type{};
    hsa.core.hsa_agent_get_info_fn(agent, HSA_AGENT_INFO_DEVICE, &type);
    if (type != HSA_DEVICE_TYPE_CPU) return;
    find_pool(hsa, agent, kKernarg, 0, kernarg_);
    find_pool(hsa, agent, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, kKernarg, system_);
  });
  find_pool(hsa, gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED, 0, vram_);
  // Older runtimes have one fine-grained pool for both uses, and some APUs have no memory of their own.
  if (system_.handle == 0) system_ = kernarg_;
  if (vram_.handle == 0) vram_ = system_;
}

hsa_status_t GpuMemory::allocate(void** address, uint64_t size, aqlprofile_buffer_desc_flags_t flags,
                                 void* self) {
  const auto& memory = *static_cast<const GpuMemory*>(self);
  const AmdFunctions& amd = memory.hsa_.amd;
  hsa_status_t status = HSA_STATUS_SUCCESS;
  if (flags.host_access == 0) {
    status = amd.pool_allocate(memory.vram_, size, 0, address);
  } else if (flags.memory_hint == AQLPROFILE_MEMORY_HINT_DEVICE_UNCACHED) {
    status = amd.pool_allocate(memory.kernarg_, size, 0, address);
  } else {
    status = memory.allocate_commands(address, size);
  }
  if (status != HSA_STATUS_SUCCESS) return status;

  if (flags.host_access != 0) std::memset(*address, 0, size);
  status = amd.allow_access(1, &memory.gpu_, nullptr, *address);
  if (status != HSA_STATUS_SUCCESS) amd.pool_free(*address);
  return status;
}

hsa_status_t GpuMemory::allocate_commands(void** address, size_t size) const {
  const hsa_status_t status = hsa_.amd.pool_allocate(system_, size, kExecutable, address);
  // A runtime that refuses the flag makes all such memory executable.
  return status == HSA_STATUS_ERROR_INVALID_ARGUMENT ? hsa_.amd.pool_allocate(system_, size, 0, address)
                                                     : status;
}

void GpuMemory::release(void* address, void* self) {
  static_cast<const GpuMemory*>(self)->hsa_.amd.pool_free(address);
}

hsa_status_t GpuMemory::copy(void* to, const void* from, size_t size, void* self) {
  return static_cast<const GpuMemory*>(self)->hsa_.core.hsa_memory_copy_fn(to, from, size);
}

}  // namespace aqlprof::tool
