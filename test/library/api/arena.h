// Memory callbacks that hand out dirty pages, keep count, and can be made to fail.
#pragma once

#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

#include "aqlprofile-sdk/aql_profile_v2.h"

namespace aqlprof::test {

struct Arena {
  static constexpr hsa_status_t kFailure = HSA_STATUS_ERROR_INVALID_ALLOCATION;
  static constexpr size_t kPage = 4096;
  // Larger buffers are only given an address.
  static constexpr size_t kLargestBacked = 16 << 20;

  struct Buffer {
    void* memory;
    uint64_t bytes;
    uint32_t flags;
  };

  std::vector<Buffer> given;
  int live = 0;
  int calls_until_failure = -1;

  static hsa_status_t allocate(void** memory, uint64_t bytes, aqlprofile_buffer_desc_flags_t flags,
                               void* self) {
    Arena& arena = *static_cast<Arena*>(self);
    if (arena.calls_until_failure-- == 0) return kFailure;
    const size_t backed = bytes > kLargestBacked ? kPage : bytes;
    if (posix_memalign(memory, kPage, backed) != 0) return kFailure;
    std::memset(*memory, 0xCD, backed);
    arena.given.push_back({*memory, bytes, flags.raw});
    ++arena.live;
    return HSA_STATUS_SUCCESS;
  }
  static void release(void* memory, void* self) {
    --static_cast<Arena*>(self)->live;
    std::free(memory);
  }
  static hsa_status_t copy(void* to, const void* from, size_t bytes, void* self) {
    if (static_cast<Arena*>(self)->calls_until_failure-- == 0) return kFailure;
    std::memcpy(to, from, bytes);
    return HSA_STATUS_SUCCESS;
  }
};

}  // namespace aqlprof::test
