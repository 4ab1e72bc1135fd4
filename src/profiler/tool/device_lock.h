// The driver's profiler request: a lock on a whole GPU, and its peak TOPS limiter (PTL) off, which some
// counters need. The driver takes both back when the process ends.
#pragma once

#include <cstdint>
#include <string>

namespace aqlprof::tool {

class DeviceLock {
 public:
  // With `count_all`, the queues of all processes count; without it, those that are made from now on.
  // Never fails: a GPU can be profiled without either.
  DeviceLock(uint32_t gpu_id, bool count_all);
  ~DeviceLock();
  DeviceLock(const DeviceLock&) = delete;
  DeviceLock& operator=(const DeviceLock&) = delete;

  // 0 if the lock is held; else ENOTSUP for a driver without the request, EPERM, EBUSY or another errno.
  int error() const { return error_; }
  std::string why_not_held() const;

 private:
  uint32_t gpu_id_;
  int error_ = 0;
  bool ptl_off_ = false;
};

}  // namespace aqlprof::tool
