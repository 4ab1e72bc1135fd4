#include "profiler/sampling/wraps.h"

#include <optional>

namespace aqlprof::sampling {
namespace {

// A wide counter has 48 or 64 bits. It takes days to fill 48, so one that falls from far below has been
// reset.
std::optional<uint64_t> growth_of(uint64_t earlier, uint64_t later, bool narrow) {
  constexpr uint64_t kRangeOf48 = uint64_t{1} << 48;
  if (narrow) return static_cast<uint32_t>(later - earlier);
  if (later >= earlier || earlier >= uint64_t{1} << 63) return later - earlier;
  if (earlier >= kRangeOf48 / 2 && earlier < kRangeOf48) return later + kRangeOf48 - earlier;
  return std::nullopt;
}

}  // namespace

Wraps::Wraps(const metrics::CounterBlocks& gpu, std::span<const metrics::Sample> layout)
    : last_(layout.size()) {
  for (const metrics::Sample& sample : layout)
    narrow_.push_back(gpu.block(sample.event.block).name == "SQ" &&
                      sample.place[metrics::kWgp] != metrics::kAbsent);
}

std::vector<uint64_t> Wraps::growth(std::span<const uint64_t> counts) {
  std::vector<uint64_t> grown;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (const auto more = growth_of(last_.at(i), counts[i], narrow_[i])) grown.push_back(*more);
    last_[i] = counts[i];
  }
  if (grown.size() < counts.size()) grown.clear();
  return grown;
}

}  // namespace aqlprof::sampling
