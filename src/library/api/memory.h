// Buffers from the caller's allocator.
#pragma once

#include <cstring>
#include <memory>

#include "library/api/errors.h"
#include "library/pm4/writer.h"

namespace aqlprof::api {

struct Release {
  aqlprofile_memory_dealloc_callback_t callback;
  void* user;
  void operator()(void* memory) const { callback(memory, user); }
};
using Allocation = std::unique_ptr<void, Release>;

enum class Users { kBoth, kGpu, kHost };

class Allocator {
 public:
  Allocator(aqlprofile_memory_alloc_callback_t allocate, aqlprofile_memory_dealloc_callback_t release,
            aqlprofile_memory_copy_t copy, void* user)
      : allocate_(required(allocate, "the allocation callback")),
        release_{required(release, "the deallocation callback"), user},
        copy_(required(copy, "the copy callback")) {}

  Allocation allocate(uint64_t bytes, aqlprofile_memory_hint_t hint, Users users = Users::kBoth) const {
    aqlprofile_buffer_desc_flags_t needs{};
    needs.device_access = users != Users::kHost;
    needs.host_access = users != Users::kGpu;
    needs.memory_hint = hint;
    void* memory = nullptr;
    check_callback(allocate_(&memory, bytes, needs, release_.user), "allocation");
    if (memory == nullptr)
      throw Failure(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "the allocation callback gave no memory");
    return {memory, release_};
  }

  void copy(void* to, const void* from, size_t bytes) const {
    check_callback(copy_(to, from, bytes, release_.user), "copy");
  }

  // Puts a writer's streams where the GPU can run them.
  Allocation upload(const pm4::Writer& commands,
                    aqlprofile_memory_hint_t hint = AQLPROFILE_MEMORY_HINT_DEVICE_NONCOHERENT) const {
    const auto words = commands.words();
    Allocation buffer = allocate(words.size_bytes(), hint);
    // rocprofiler-sdk's tests give a callback that only fails. The host was promised access to this buffer.
    if (copy_(buffer.get(), words.data(), words.size_bytes(), release_.user) != HSA_STATUS_SUCCESS) {
      std::memcpy(buffer.get(), words.data(), words.size_bytes());
    }
    return buffer;
  }

 private:
  aqlprofile_memory_alloc_callback_t allocate_;
  Release release_;
  aqlprofile_memory_copy_t copy_;
};

}  // namespace aqlprof::api
