#include "profiler/monitor/watch.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace aqlprof::monitor {
namespace {

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

}  // namespace

Watch::Watch(const metrics::CounterBlocks& gpu, std::vector<metrics::Quantity> quantities,
             const metrics::Plan& plan, const std::vector<std::vector<metrics::Sample>>& layouts)
    : values_(std::move(quantities), plan, layouts) {
  for (const auto& layout : layouts) {
    wraps_.emplace_back(gpu, layout);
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

void Watch::started(size_t pass, double time) {
  if (whole_.start < 0) whole_.start = interval_.start = time;
  pass_ = pass;
  wraps_[pass].start();
  last_time_ = time;
}

bool Watch::counted(std::span<const uint64_t> counts, double time) {
  const std::vector<uint64_t> grown = wraps_[pass_].growth(counts);
  const bool intact = grown.size() == counts.size();
  for (Stretch* stretch : {&interval_, &whole_}) {
    for (size_t i = 0; i < grown.size(); ++i) stretch->counts[pass_][i] += grown[i];
    if (intact) stretch->covered[pass_] += time - last_time_;
  }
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
