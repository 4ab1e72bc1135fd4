#include "library/api/handles.h"

#include <map>
#include <mutex>
#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::api {
namespace {

struct Handles {
  std::mutex lock;
  uint64_t last = 0;
  std::map<uint64_t, std::shared_ptr<Resource>> resources;
};

// Never destroyed: at exit, the callbacks that free buffers may be gone already.
Handles& all_handles() {
  static auto* handles = new Handles;
  return *handles;
}

}  // namespace

aqlprofile_handle_t publish(std::shared_ptr<Resource> resource) {
  Handles& handles = all_handles();
  const std::lock_guard hold(handles.lock);
  handles.resources.emplace(++handles.last, std::move(resource));
  return {handles.last};
}

void retire(aqlprofile_handle_t handle) {
  Handles& handles = all_handles();
  std::unique_lock hold(handles.lock);
  const auto removed = handles.resources.extract(handle.handle);
  // The caller's callbacks run when `removed` ends, and may call the library.
  hold.unlock();
}

std::shared_ptr<Resource> find_resource(aqlprofile_handle_t handle, Resource::Kind kind) {
  Handles& handles = all_handles();
  const std::lock_guard hold(handles.lock);
  const auto found = handles.resources.find(handle.handle);
  if (found == handles.resources.end()) {
    throw std::invalid_argument(text("handle ", handle.handle, " was deleted, or never created"));
  }
  if (found->second->kind != kind) {
    constexpr const char* kOwners[] = {"counters", "a thread trace", "a marker", "a stream"};
    throw std::invalid_argument(
        text("handle ", handle.handle, " does not belong to ", kOwners[static_cast<int>(kind)]));
  }
  return found->second;
}

}  // namespace aqlprof::api
