// Totals for each kernel, and for each name of a span.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "profiler/results/results.h"

namespace aqlprof::results {

struct Timing {
  uint64_t calls = 0;
  uint64_t total = 0;
  uint64_t shortest = UINT64_MAX;
  uint64_t longest = 0;
  double squares = 0;  // the sum of the squared distances from the mean

  double mean() const { return calls == 0 ? 0 : static_cast<double>(total) / static_cast<double>(calls); }
  double deviation() const;  // of a sample
  void add(const Timing& other);
  void add(uint64_t duration) { add({1, duration, duration, duration}); }
};

// One counter or metric, over dispatches.
struct ValueTotal {
  uint64_t collected = 0;
  uint64_t defined = 0;  // the rest cover only these
  double sum = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();

  void add(double value);
};

struct OccupancyRange {
  Occupancy lowest;
  double highest = 0;
};

struct KernelTotal {
  Timing timing;
  std::optional<OccupancyRange> occupancy;
  std::vector<ValueTotal> values;  // indexed like the device's columns

  void add_occupancy(const OccupancyRange& range);
};

class Statistics : public Sink {
 public:
  struct Key {
    size_t device;
    size_t name_index;
    auto operator<=>(const Key&) const = default;
  };
  struct NamedTiming {
    size_t job;
    std::string_view name;
    Timing timing;
    double percentage;  // of the time in all of its job's lines
  };

  void add(const Row& row) override;
  void add_span(const Span& span) override;
  std::optional<std::filesystem::path> finish(const Results&) override { return {}; }

  const std::map<Key, KernelTotal>& totals() const { return totals_; }

  // Over all devices and processes of each job, the longest total first.
  std::vector<NamedTiming> by_name(const Results& results, Family family) const;
  std::vector<NamedTiming> by_family(const Results& results) const;

 private:
  std::map<Key, KernelTotal> totals_;
  std::map<std::tuple<Family, size_t, size_t>, Timing> spans_;  // by family, job and name
};

}  // namespace aqlprof::results
