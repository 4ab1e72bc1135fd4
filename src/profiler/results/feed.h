// What every source of records shares: the results so far, their names, and the sinks.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "profiler/results/results.h"

namespace aqlprof::results {

class Feed {
 public:
  Feed(Results& results, std::span<Sink* const> sinks) : results_(results), sinks_(sinks) {}

  Results& results() { return results_; }

  size_t name_index(std::string_view name);
  const std::string& name(size_t index) const { return results_.names[index]; }

  // These two fill in the indices and the label. A process is of the latest run, and `among_others` says that
  // its rank has other processes.
  const Process& add_process(Process process, bool among_others);
  Device& add_device(const Process& process, const Agent& agent);

  void add(const Row& row);
  void add(const Span& span);
  void add(const TimedSample& sample);
  void add(const Row& row, std::span<const StreamedValue> values);

 private:
  Results& results_;
  std::span<Sink* const> sinks_;
  std::unordered_map<std::string_view, size_t> name_indices_;
};

}  // namespace aqlprof::results
