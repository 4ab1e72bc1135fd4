#include "profiler/results/pushed_ranges.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace aqlprof::results {

PushedRanges::PushedRanges(std::vector<Range> ranges) : ranges_(std::move(ranges)) {
  std::sort(ranges_.begin(), ranges_.end(), [](const Range& a, const Range& b) {
    return std::tie(a.thread, a.start, b.end) < std::tie(b.thread, b.start, a.end);
  });
  for (const Range& range : ranges_) outer_.push_back(open_from(outer_.size() - 1, range.thread, range.end));
}

const std::string* PushedRanges::innermost(uint32_t thread, uint64_t time) const {
  const auto later = std::partition_point(ranges_.begin(), ranges_.end(), [&](const Range& range) {
    return std::tie(range.thread, range.start) <= std::tie(thread, time);
  });
  const size_t index = open_from(later - ranges_.begin() - 1, thread, time);
  return index == kNone ? nullptr : ranges_[index].name;
}

// Goes outwards from a range, to the first that has not ended.
size_t PushedRanges::open_from(size_t index, uint32_t thread, uint64_t time) const {
  if (index == kNone || ranges_[index].thread != thread) return kNone;
  while (index != kNone && ranges_[index].end < time) index = outer_[index];
  return index;
}

}  // namespace aqlprof::results
