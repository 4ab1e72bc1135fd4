#include "profiler/monitor/watch.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace aqlprof::monitor {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

// A wide counter has 48 or 64 bits. It takes days to fill 48, so one that falls from far below has been
// reset.
std::optional<uint64_t> growth(uint64_t earlier, uint64_t later, bool narrow) {
  constexpr uint64_t kRangeOf48 = uint64_t{1} << 48;
  if (narrow) return static_cast<uint32_t>(later - earlier);
  if (later >= earlier || earlier >= uint64_t{1} << 63) return later - earlier;
  if (earlier >= kRangeOf48 / 2 && earlier < kRangeOf48) return later + kRangeOf48 - earlier;
  return std::nullopt;
}

}  // namespace

Watch::Watch(const metrics::CounterBlocks& gpu, std::vector<metrics::Quantity> quantities,
             const metrics::Plan& plan, const std::vector<std::vector<metrics::Sample>>& layouts)
    : values_(std::move(quantities), plan, layouts) {
  for (const auto& layout : layouts) {
    std::vector<bool>& narrow = narrow_.emplace_back();
    for (const metrics::Sample& sample : layout)
      narrow.push_back(gpu.block(sample.event.block).name == "SQ" &&
                       sample.place[metrics::kWgp] != metrics::kAbsent);
    interval_.counts.emplace_back(layout.size());
    interval_.covered.push_back(0);
  }
  whole_ = interval_;
  find_what_adds_up();
}

// A formula adds up if twice the counts give twice the value.
void Watch::find_what_adds_up() {
  const auto totals_at = [&](uint64_t scale) {
    const std::span<uint64_t> counts = values_.counts();
    for (size_t i = 0; i < counts.size(); ++i) counts[i] = scale * (1000 + i * i % 997);
    const metrics::Evaluator& evaluator = values_.evaluate();
    std::vector<double> totals(quantities().size());
    for (size_t i = 0; i < totals.size(); ++i) totals[i] = evaluator.total(i);
    return totals;
  };
  const std::vector<double> once = totals_at(1);
  const std::vector<double> twice = totals_at(2);
  for (size_t i = 0; i < once.size(); ++i)
    adds_up_.push_back(!quantities()[i].inputs.empty() && std::abs(twice[i] / once[i] - 2) < 1e-9);
}

bool Watch::wraps_soon() const { return std::ranges::count(narrow_[pass_], true) > 0; }

void Watch::started(size_t pass, double time) {
  if (whole_.start < 0) whole_.start = interval_.start = time;
  pass_ = pass;
  last_counts_.assign(narrow_[pass].size(), 0);
  last_time_ = time;
}

bool Watch::counted(std::span<const uint64_t> counts, double time) {
  std::vector<uint64_t> grown;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (const auto more = growth(last_counts_.at(i), counts[i], narrow_[pass_][i])) grown.push_back(*more);
  }
  const bool intact = grown.size() == counts.size();
  for (Stretch* stretch : {&interval_, &whole_}) {
    for (size_t i = 0; intact && i < grown.size(); ++i) stretch->counts[pass_][i] += grown[i];
    if (intact) stretch->covered[pass_] += time - last_time_;
  }
  last_counts_.assign(counts.begin(), counts.end());
  last_time_ = time;
  return intact;
}

Reading Watch::end_interval(double time) {
  Reading reading = reading_of(interval_, time);
  interval_.start = time;
  for (std::vector<uint64_t>& counts : interval_.counts) std::ranges::fill(counts, 0);
  std::ranges::fill(interval_.covered, 0);
  return reading;
}

Reading Watch::all_intervals() { return reading_of(whole_, interval_.start); }

Reading Watch::reading_of(const Stretch& stretch, double end) {
  for (size_t pass = 0; pass < pass_count(); ++pass)
    std::ranges::copy(stretch.counts[pass], values_.counts(pass).begin());
  const metrics::Evaluator& evaluator = values_.evaluate();
  Reading reading{end, end - stretch.start};
  for (size_t i = 0; i < quantities().size(); ++i) {
    double covered = reading.length;
    for (const size_t pass : values_.passes_of(i)) covered = std::min(covered, stretch.covered[pass]);
    const double amount = covered > 0 ? evaluator.total(i) : kNone;
    const double share = std::round(covered / reading.length * 1e6) / 1e6;
    reading.values.push_back({amount, adds_up_[i] ? amount / covered : kNone, covered, share});
  }
  return reading;
}

}  // namespace aqlprof::monitor
