// Gathers a workload from the dispatches of our own runs.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "profiler/analysis/workload.h"
#include "profiler/results/results.h"

namespace aqlprof::analysis {

class RunReader : public results::Sink {
 public:
  void add(const results::Row& row) override;
  std::optional<std::filesystem::path> finish(const results::Results&) override { return {}; }

  // Once the merge is over.
  const Workload& workload(const results::Results& results);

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
    std::unordered_map<size_t, MeasuredKernel*> kernels;  // by the index of the name
  };

  Device describe(const results::Device& device);

  Workload workload_;
  std::unordered_map<size_t, Device> devices_;
};

}  // namespace aqlprof::analysis
