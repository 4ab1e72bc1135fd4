// The memory callbacks that the aqlprofile_* functions take. Pass a ProfileMemory as their user data.
#pragma once

#include <aqlprofile-sdk/aql_profile_v2.h>

#include <map>

#include "hsa_app.h"

namespace hsa_app {

class ProfileMemory {
 public:
  explicit ProfileMemory(const Gpu& gpu) : gpu_(gpu) {}

  static hsa_status_t allocate(void** address, uint64_t size, aqlprofile_buffer_desc_flags_t needs,
                               void* self) try {
    auto& memory = *static_cast<ProfileMemory*>(self);
    Buffer buffer = memory.buffer_for(size, needs);
    *address = buffer.get();
    memory.buffers_.emplace(*address, std::move(buffer));
    return HSA_STATUS_SUCCESS;
  } catch (const std::exception&) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }

  static void release(void* address, void* self) {
    static_cast<ProfileMemory*>(self)->buffers_.erase(address);
  }

  static hsa_status_t copy(void* to, const void* from, size_t size, void* /*self*/) {
    return hsa_memory_copy(to, from, size);
  }

  size_t buffers_in_use() const { return buffers_.size(); }

 private:
  Buffer buffer_for(size_t size, aqlprofile_buffer_desc_flags_t needs) const {
    if (!needs.host_access) return gpu_.device_memory(size);
    const bool results = needs.memory_hint == AQLPROFILE_MEMORY_HINT_DEVICE_UNCACHED;
    return results ? gpu_.host_memory(size) : gpu_.command_memory(size);
  }

  Gpu gpu_;
  std::map<void*, Buffer> buffers_;
};

// Throws the library's own account of a failure.
inline void require(hsa_status_t status) {
  if (status == HSA_STATUS_SUCCESS) return;
  const char* reason = "";
  hsa_ven_amd_aqlprofile_error_string(&reason);
  throw std::runtime_error(reason);
}

}  // namespace hsa_app
