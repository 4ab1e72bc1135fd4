// Gathers a workload from the records of our own runs.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "profiler/analysis/timeline_reader.h"
#include "profiler/analysis/workload.h"
#include "profiler/results/results.h"

namespace aqlprof::analysis {

class RunReader : public results::Sink {
 public:
  explicit RunReader(Grouping grouping = Grouping::kKernel) { workload_.grouping = grouping; }

  void add(const results::Row& row) override;
  void add_span(const results::Span& span) override;
  std::optional<std::filesystem::path> finish(const results::Results&) override { return {}; }

  // Once the merge is over.
  const Workload& workload(const results::Results& results, bool has_databases = false);

 private:
  struct Source {
    size_t column;
    size_t total;  // a slot, as is the next
    std::optional<size_t> busiest;
  };
  struct Device {
    size_t gpu;
    bool is_pattern;
    std::vector<Source> sources;
    // By the range and the index of the name, as far as the grouping tells those apart.
    std::unordered_map<const std::string*, std::unordered_map<size_t, MeasuredKernel*>> kernels;
  };

  void note(const results::Run& run);
  Device describe(const results::Device& device);
  MeasuredKernel* group_of(Device& device, const results::Row& row);

  Workload workload_;
  TimelineReader timelines_;
  std::unordered_map<size_t, Device> devices_;
};

}  // namespace aqlprof::analysis
