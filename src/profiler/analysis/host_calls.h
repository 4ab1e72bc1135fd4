// What the calls of one runtime, HIP or HSA, show of the host's habits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "profiler/analysis/analysis.h"
#include "profiler/results/span.h"

namespace aqlprof::analysis {

// Stretches of time that may overlap, and come in any order.
class Stretches {
 public:
  void add(uint64_t start, uint64_t end) { all_.push_back({start, end}); }
  bool empty() const { return all_.empty(); }

  // These two count a time once, however many stretches hold it.
  double covered();
  double covered_with(Stretches& other);

 private:
  struct Stretch {
    uint64_t start;
    uint64_t end;

    bool operator<(const Stretch& other) const { return start < other.start; }
  };

  std::vector<Stretch> all_;
};

class HostCalls {
 public:
  // A call, or an allocation. Those of one thread come in order.
  void add(const results::Span& span);

  std::vector<TimeSpent> by_function() const;

  uint64_t calls = 0;
  uint64_t launches = 0;
  uint64_t waited_launches = 0;  // that were alone before a wait
  uint64_t relaunch_time = 0;    // from each of those waits until the next launch was made
  uint64_t copy_calls = 0;
  uint64_t allocations = 0;
  uint64_t reallocations = 0;  // that came next after a release
  Stretches launching, waiting, copying, allocating;

 private:
  enum class Purpose : uint8_t { kOther, kLaunch, kGraph, kWait, kCopy, kBlockingCopy, kAllocate, kFree };

  struct Function {
    Purpose purpose = Purpose::kOther;
    TimeSpent spent;
  };
  struct Thread {
    uint64_t in_flight = 0;   // launches since its last wait
    uint64_t idle_since = 0;  // the end of a wait for one launch, or 0
    bool has_freed = false;
  };

  static Purpose purpose_of(const results::Span& span);
  void add_wait(Thread& thread, const results::Span& span);

  std::unordered_map<size_t, Function> functions_;  // by the index of the name
  std::unordered_map<uint32_t, Thread> threads_;
};

}  // namespace aqlprof::analysis
