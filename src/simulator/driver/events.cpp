#include "simulator/driver/events.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <span>

namespace aqlprof::sim::driver {
namespace {

// ROCR's threads share events, so one can take the wake-up of another that is about to sleep, as in
// hsa_queue_destroy. After a timeout they look at their signals again.
constexpr uint32_t kLongestSleepMs = 100;

// From KFD 1.14 on, a thread says at which age it last saw a signal's event, and cannot miss a wake-up. Older
// runtimes leave this 0, and Debian 12's header has no name for it.
uint64_t last_age(const kfd_event_data& data) {
  uint64_t age = 0;
  if (data.event_id < KFD_SIGNAL_EVENT_LIMIT) std::memcpy(&age, &data, sizeof age);
  return age;
}

}  // namespace

int Events::create(kfd_ioctl_create_event_args& args) {
  const std::lock_guard lock(mutex_);
  if (args.event_type == KFD_IOC_EVENT_SIGNAL || args.event_type == KFD_IOC_EVENT_DEBUG_EVENT) {
    if (free_slots_.empty() && next_slot_ == KFD_SIGNAL_EVENT_LIMIT) return ENOSPC;
    args.event_id = free_slots_.empty() ? next_slot_++ : free_slots_.extract(free_slots_.begin()).value();
    args.event_slot_index = args.event_id;
    // hsakmt brings its own page of mailboxes, but uses it only if this is not zero.
    args.event_page_offset = uint64_t{2} << 62;
  } else {
    args.event_id = next_other_id_++;
  }
  args.event_trigger_data = args.event_id;
  events_[args.event_id].auto_reset = args.auto_reset != 0;
  return 0;
}

int Events::destroy(uint32_t id) {
  const std::lock_guard lock(mutex_);
  const auto event = events_.extract(id);
  if (event.empty()) return EINVAL;
  for (Waiter* waiter : event.mapped().waiters) {
    waiter->failed = true;
    waiter->woken.notify_one();
  }
  if (id < KFD_SIGNAL_EVENT_LIMIT) free_slots_.insert(id);
  return 0;
}

int Events::set(uint32_t id) {
  const std::lock_guard lock(mutex_);
  const auto found = events_.find(id);
  if (found == events_.end()) return EINVAL;
  Event& event = found->second;
  ++event.age;
  event.is_set = !event.auto_reset || event.waiters.empty();
  for (Waiter* waiter : event.waiters) {
    if (waiter->missing > 0 && --waiter->missing == 0) waiter->woken.notify_one();
  }
  event.waiters.clear();
  return 0;
}

// A thread that is woken for nothing looks at its signal, and sleeps again.
void Events::interrupt(uint32_t partial_id) {
  for (uint32_t id = partial_id % 256; id < KFD_SIGNAL_EVENT_LIMIT; id += 256) set(id);
}

int Events::reset(uint32_t id) {
  const std::lock_guard lock(mutex_);
  if (!events_.contains(id)) return EINVAL;
  events_[id].is_set = false;
  return 0;
}

int Events::wait(kfd_ioctl_wait_events_args& args) {
  const std::span wanted(reinterpret_cast<kfd_event_data*>(args.events_ptr), args.num_events);
  std::unique_lock lock(mutex_);
  args.wait_result = KFD_IOC_WAIT_RESULT_FAIL;
  for (const kfd_event_data& data : wanted) {
    if (!events_.contains(data.event_id)) return EINVAL;
  }

  Waiter waiter;
  waiter.missing = args.wait_for_all != 0 ? wanted.size() : 1;
  for (const kfd_event_data& data : wanted) {
    Event& event = events_[data.event_id];
    if (!event.is_set && (last_age(data) == 0 || last_age(data) == event.age)) {
      event.waiters.push_back(&waiter);
      continue;
    }
    if (event.auto_reset) event.is_set = false;
    if (waiter.missing > 0) --waiter.missing;
  }

  waiter.woken.wait_for(lock, std::chrono::milliseconds(std::min(args.timeout, kLongestSleepMs)),
                        [&] { return waiter.missing == 0 || waiter.failed; });
  for (kfd_event_data& data : wanted) {
    if (const auto event = events_.find(data.event_id); event != events_.end()) {
      std::erase(event->second.waiters, &waiter);
      if (last_age(data) != 0 && waiter.missing == 0)
        std::memcpy(&data, &event->second.age, sizeof(uint64_t));
    }
  }
  if (waiter.failed) return EIO;
  args.wait_result = waiter.missing == 0 ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
  return 0;
}

}  // namespace aqlprof::sim::driver
