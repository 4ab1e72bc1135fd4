#include "simulator/driver/scheduler.h"

#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/deaf_thread.h"
#include "simulator/driver/interruption.h"

namespace aqlprof::sim::driver {
namespace {

constexpr uint64_t kSpinNs = 20'000;
constexpr uint64_t kShortestNapNs = 20'000;
constexpr uint64_t kLongestNapNs = 2'000'000;

}  // namespace

Scheduler::Scheduler() {
  start_deaf_thread([this] { run(); }).detach();
}

Scheduler::Paused Scheduler::pause() {
  ++pausing_;
  std::unique_lock lock(mutex_);
  --pausing_;
  return {std::move(lock)};
}

void Scheduler::run() {
  prctl(PR_SET_NAME, "aqlprof-sim");
  prctl(PR_SET_TIMERSLACK, 1000);
  std::unique_lock lock(mutex_);
  for (uint64_t last_work = now_ns();;) {
    bool worked = false;
    for (auto& entry : queues_) {
      Queue& queue = entry.second;
      worked |= queue.gpu().checked([&] { return queue.step(); });
    }
    if_interrupted([this] { tell_positions(); });
    const uint64_t now = now_ns();
    if (worked) last_work = now;
    if (now - last_work < kSpinNs && pausing_ == 0) continue;
    const auto nap = std::chrono::nanoseconds(nap_ns(now, now - last_work));
    if (woken_.wait_for(lock, nap) == std::cv_status::no_timeout) last_work = now_ns() - kSpinNs;
  }
}

void Scheduler::tell_positions() const {
  const execute::Pause pause;
  for (const auto& entry : queues_) {
    const Queue& queue = entry.second;
    if (const KernelRun* kernel = queue.executing()) {
      const auto text = queue.gpu().checked([&] { return kernel->position("interrupted in a kernel"); });
      if (text) tell(queue.gpu().title() + ": " + *text);
    }
  }
}

uint64_t Scheduler::nap_ns(uint64_t now, uint64_t idle_ns) const {
  uint64_t nap = std::clamp(idle_ns / 4, kShortestNapNs, kLongestNapNs);
  for (const auto& entry : queues_) {
    const uint64_t deadline = entry.second.next_deadline_ns().value_or(0);
    if (deadline > now) nap = std::min(nap, deadline - now);
  }
  return nap;
}

}  // namespace aqlprof::sim::driver
