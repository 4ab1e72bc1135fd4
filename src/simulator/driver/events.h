// The driver's events, on which the runtime's threads sleep until a signal changes.
#pragma once

#include <linux/kfd_ioctl.h>

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace aqlprof::sim::driver {

// Safe to call from many threads. Functions return 0, or an errno.
class Events {
 public:
  int create(kfd_ioctl_create_event_args& args);
  int destroy(uint32_t id);
  int set(uint32_t id);
  // From a wave, which may give no more than the low byte of its signal's event.
  void interrupt(uint32_t partial_id);
  int reset(uint32_t id);
  int wait(kfd_ioctl_wait_events_args& args);

 private:
  struct Waiter {
    std::condition_variable woken;
    size_t missing = 0;  // how many more events have to be set
    bool failed = false;
  };

  struct Event {
    bool auto_reset = false;
    bool is_set = false;
    uint64_t age = 1;  // one more than how often it has been set
    std::vector<Waiter*> waiters;
  };

  std::mutex mutex_;
  std::map<uint32_t, Event> events_;
  std::set<uint32_t> free_slots_;
  uint32_t next_slot_ = 1;
  uint32_t next_other_id_ = 1U << 30;
};

}  // namespace aqlprof::sim::driver
