#include "profiler/results/statistics.h"

#include <algorithm>
#include <cmath>

namespace aqlprof::results {

double Timing::deviation() const {
  return calls < 2 ? 0 : std::sqrt(squares / static_cast<double>(calls - 1));
}

void Timing::add(const Timing& other) {
  // Chan's formula, which stays accurate where a plain sum of squares would cancel.
  const double distance = other.mean() - mean();
  const double weight = static_cast<double>(calls) / static_cast<double>(calls + other.calls);
  squares += other.squares + distance * distance * weight * static_cast<double>(other.calls);
  calls += other.calls;
  total += other.total;
  shortest = std::min(shortest, other.shortest);
  longest = std::max(longest, other.longest);
}

void ValueTotal::add(double value) {
  ++collected;
  if (!std::isfinite(value)) return;
  ++defined;
  sum += value;
  lowest = std::min(lowest, value);
  highest = std::max(highest, value);
}

void KernelTotal::add_occupancy(const OccupancyRange& range) {
  if (!occupancy) occupancy = range;
  if (range.lowest.share < occupancy->lowest.share) occupancy->lowest = range.lowest;
  occupancy->highest = std::max(occupancy->highest, range.highest);
}

void Statistics::add(const Row& row) {
  KernelTotal& total = totals_[{row.device.index, row.name_index}];
  total.timing.add({1, row.duration(), row.duration(), row.duration()});
  if (row.occupancy) total.add_occupancy({*row.occupancy, row.occupancy->share});
  total.values.resize(row.device.columns.size());
  for (size_t column = 0; column < total.values.size(); ++column) {
    if (row.reports(column)) total.values[column].add(row.values->total(column));
  }
}

std::vector<Statistics::NamedTiming> Statistics::by_time() const {
  std::map<size_t, Timing> timings;
  double all = 0;
  for (const auto& [key, total] : totals_) {
    timings[key.name_index].add(total.timing);
    all += static_cast<double>(total.timing.total);
  }
  std::vector<NamedTiming> sorted;
  sorted.reserve(timings.size());
  for (const auto& [name_index, timing] : timings) {
    sorted.push_back({name_index, timing, all == 0 ? 0 : static_cast<double>(timing.total) / all * 100});
  }
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const NamedTiming& named) { return named.timing.total; });
  return sorted;
}

}  // namespace aqlprof::results
