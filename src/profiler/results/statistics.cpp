#include "profiler/results/statistics.h"

#include <algorithm>
#include <cmath>

namespace aqlprof::results {
namespace {

std::vector<Statistics::NamedTiming> with_shares(std::vector<Statistics::NamedTiming> lines) {
  std::map<size_t, double> job_times;
  for (const auto& line : lines) job_times[line.job] += static_cast<double>(line.timing.total);
  for (auto& line : lines) {
    line.percentage =
        line.timing.total == 0 ? 0 : static_cast<double>(line.timing.total) / job_times[line.job] * 100;
  }
  std::ranges::stable_sort(lines, [](const auto& a, const auto& b) {
    return std::tie(a.job, b.timing.total) < std::tie(b.job, a.timing.total);
  });
  return lines;
}

}  // namespace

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
  total.timing.add(row.duration());
  if (row.occupancy) total.add_occupancy({*row.occupancy, row.occupancy->share});
  total.values.resize(row.device.columns.size());
  for (size_t column = 0; column < total.values.size(); ++column) {
    if (row.reports(column)) total.values[column].add(row.values->total(column));
  }
}

void Statistics::add_span(const Span& span) {
  spans_[{span.family(), span.process.job, span.name_index}].add(span.duration);
}

std::vector<Statistics::NamedTiming> Statistics::by_name(const Results& results, Family family) const {
  std::map<std::pair<size_t, size_t>, Timing> timings;  // by job and name
  if (family == Family::kKernel) {
    for (const auto& [key, total] : totals_) {
      timings[{results.devices[key.device].job, key.name_index}].add(total.timing);
    }
  }
  for (const auto& [key, timing] : spans_) {
    if (std::get<0>(key) == family) timings[{std::get<1>(key), std::get<2>(key)}] = timing;
  }
  std::vector<NamedTiming> lines;
  lines.reserve(timings.size());
  for (const auto& [key, timing] : timings) lines.push_back({key.first, results.names[key.second], timing});
  return with_shares(std::move(lines));
}

std::vector<Statistics::NamedTiming> Statistics::by_family(const Results& results) const {
  std::map<std::pair<size_t, Family>, Timing> timings;
  for (const auto& [key, total] : totals_)
    timings[{results.devices[key.device].job, Family::kKernel}].add(total.timing);
  for (const auto& [key, timing] : spans_) timings[{std::get<1>(key), std::get<0>(key)}].add(timing);
  std::vector<NamedTiming> lines;
  lines.reserve(timings.size());
  for (const auto& [key, timing] : timings) lines.push_back({key.first, names_of(key.second).domain, timing});
  return with_shares(std::move(lines));
}

}  // namespace aqlprof::results
