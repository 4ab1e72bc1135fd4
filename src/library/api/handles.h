// Handles for packets. A number is never used twice, so a stale handle is always recognised.
#pragma once

#include <memory>

#include "library/api/errors.h"

namespace aqlprof::api {

// Whatever a handle owns. A call in progress shares it, so deleting the handle cannot pull it away.
struct Resource {
  enum class Kind { kCounters, kTrace, kMarker, kStream } kind;
};

aqlprofile_handle_t publish(std::shared_ptr<Resource> resource);
// An API call that gives a handle for what `make` returns, or none if that throws.
hsa_status_t create(aqlprofile_handle_t* handle, auto&& make) {
  return guard([&] {
    *required(handle, "the place for the handle") = {};
    *handle = publish(make());
  });
}

// Ignores an unknown handle.
void retire(aqlprofile_handle_t handle);
// Throws if the handle is unknown or of another kind.
std::shared_ptr<Resource> find_resource(aqlprofile_handle_t handle, Resource::Kind kind);

template <class Kind>
std::shared_ptr<Kind> find(aqlprofile_handle_t handle) {
  return std::static_pointer_cast<Kind>(find_resource(handle, Kind::kKind));
}

}  // namespace aqlprof::api
