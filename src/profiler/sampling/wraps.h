// Follows running counters past their largest value.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "profiler/metrics/counter_blocks.h"

namespace aqlprof::sampling {

// At 3 GHz, 32 bits last that long even if a counter grows by 64 in each cycle.
inline constexpr auto kBeforeAWrap = std::chrono::milliseconds(20);

// The counters of one pass.
class Wraps {
 public:
  Wraps(const metrics::CounterBlocks& gpu, std::span<const metrics::Sample> layout);

  // Whether there are counters of 32 bits. They must be read before they can wrap twice.
  bool come_soon() const { return std::ranges::count(narrow_, true) > 0; }

  void start() { std::ranges::fill(last_, 0); }

  // Takes the counts since the start, and gives what each has grown by since the last call. Empty if
  // something else has reset them.
  std::vector<uint64_t> growth(std::span<const uint64_t> counts);

 private:
  std::vector<bool> narrow_;
  std::vector<uint64_t> last_;
};

}  // namespace aqlprof::sampling
