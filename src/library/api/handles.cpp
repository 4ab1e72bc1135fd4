#include "library/api/handles.h"

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::api {
namespace {

// A thread takes numbers in batches, and a batch lives in one shard, so threads seldom share a lock.
constexpr uint64_t kBatch = 1 << 16;

struct alignas(64) Shard {
  std::mutex lock;
  std::map<uint64_t, std::shared_ptr<Resource>> resources;
};

Shard& shard_of(uint64_t handle) {
  // Never destroyed: at exit, the callbacks that free buffers may be gone already.
  static auto* shards = new std::array<Shard, 64>;
  return (*shards)[handle / kBatch % shards->size()];
}

uint64_t next_handle() {
  static std::atomic<uint64_t> batches;
  thread_local uint64_t last;
  if (last % kBatch == 0 || last % kBatch == kBatch - 1) last = batches++ * kBatch;
  return ++last;
}

}  // namespace

aqlprofile_handle_t publish(std::shared_ptr<Resource> resource) {
  const uint64_t handle = next_handle();
  Shard& shard = shard_of(handle);
  const std::lock_guard hold(shard.lock);
  shard.resources.emplace(handle, std::move(resource));
  return {handle};
}

void retire(aqlprofile_handle_t handle) {
  Shard& shard = shard_of(handle.handle);
  std::unique_lock hold(shard.lock);
  const auto removed = shard.resources.extract(handle.handle);
  // The caller's callbacks run when `removed` ends, and may call the library.
  hold.unlock();
}

std::shared_ptr<Resource> find_resource(aqlprofile_handle_t handle, Resource::Kind kind) {
  Shard& shard = shard_of(handle.handle);
  const std::lock_guard hold(shard.lock);
  const auto found = shard.resources.find(handle.handle);
  if (found == shard.resources.end()) {
    throw std::invalid_argument(text("handle ", handle.handle, " was deleted, or never created"));
  }
  if (found->second->kind != kind) {
    throw std::invalid_argument(text("handle ", handle.handle, " does not belong to ",
                                     kind == Resource::Kind::kCounters ? "counters" : "a thread trace"));
  }
  return found->second;
}

}  // namespace aqlprof::api
