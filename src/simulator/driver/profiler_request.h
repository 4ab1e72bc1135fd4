// The driver's profiler request: a lock on a whole GPU, and turning its peak TOPS limiter (PTL) off. Both
// hold for all processes of the machine, so they are locks on its files.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "simulator/machine/machine.h"

namespace aqlprof::sim::driver {

// Whether any process has a lock on this file. Allocates nothing.
bool is_locked(const char* path);

// Safe to call from many threads.
class ProfilerRequest {
 public:
  ProfilerRequest();

  uint32_t driver_minor_version() const { return form_.driver_minor_version; }
  bool has_number(uint32_t number) const { return form_.number != 0 && number == form_.number; }
  // Returns 0, or an errno.
  int answer(void* argument);

 private:
  struct Form {
    std::string_view name;
    uint32_t number;
    uint32_t first_field;  // in dwords
    uint32_t driver_minor_version;
  };

  // What this process holds of one GPU. Null is nothing.
  struct Held {
    std::shared_ptr<void> device;
    std::shared_ptr<void> ptl_with_device;
    std::shared_ptr<void> ptl;
  };

  int lock_device(uint32_t gpu, bool lock);
  int control_ptl(uint32_t gpu, bool enable);

  Form form_{"none", 0, 0, 13};
  std::mutex mutex_;
  Held held_[kMostGpus];
};

}  // namespace aqlprof::sim::driver
