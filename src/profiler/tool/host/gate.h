// Whether anything is being collected: the program may pause that, and the job may limit it to periods.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "profiler/records/job.h"

namespace aqlprof::tool {

class Gate {
 public:
  // The periods begin at `start`.
  Gate(const records::HostJob& job, uint64_t start)
      : job_(job), start_(start), level_(job.start_paused ? 0 : 1) {}

  bool is_open(uint64_t now) const {
    return level_.load(std::memory_order_relaxed) > 0 && (job_.periods.empty() || is_in_period(now - start_));
  }

  void pause() { step(-1); }
  void resume() { step(1); }

 private:
  // Nested, a pause before the first region or a resume outside any pause does not count.
  void step(int64_t change) {
    const int64_t least = job_.nest_pauses && !job_.start_paused ? INT64_MIN : 0;
    const int64_t most = job_.nest_pauses && job_.start_paused ? INT64_MAX : 1;
    int64_t seen = level_;
    while (!level_.compare_exchange_weak(seen, std::clamp(seen + change, least, most))) {
    }
  }

  bool is_in_period(uint64_t elapsed) const {
    for (const records::Period& period : job_.periods) {
      const uint64_t cycle = period.delay + std::min(period.length, UINT64_MAX - period.delay);
      if (cycle == 0) continue;
      if (period.repeats == 0 || elapsed / cycle < period.repeats) return elapsed % cycle >= period.delay;
      elapsed -= cycle * period.repeats;
    }
    return false;
  }

  const records::HostJob& job_;
  const uint64_t start_;
  std::atomic<int64_t> level_;  // open above 0
};

}  // namespace aqlprof::tool
