// Works out one GPU's counters and metrics from the raw values of the passes that have a dispatch.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "profiler/results/join.h"

namespace aqlprof::results {

// The requested counters and metrics, then the raw counters that the metrics use. Ranks ask for the same
// ones, so they are resolved once.
class ColumnCache {
 public:
  const std::vector<Column>& of(const Run& run, const Agent& agent);

 private:
  std::map<std::string, std::vector<Column>> columns_;
};

// The device's columns that some of its requests stand for, each with the name that it has in that list
// alone.
std::vector<std::pair<size_t, std::string>> find_columns(const Device& device,
                                                         const std::vector<std::string>& requests);

class Valuation {
 public:
  // Fills in the places of the columns. `gpu` is a place among the run's GPUs.
  Valuation(const Replays& replays, uint32_t gpu, std::vector<Column>& columns);

  // Null if no pass selected the dispatch. Valid until the next call.
  const metrics::Evaluator* evaluate(const Joined& joined);

 private:
  using Layouts = std::vector<const records::Layout*>;

  metrics::Evaluator make_evaluator(const Layouts& layouts) const;

  const Replays& replays_;
  std::vector<metrics::Quantity> quantities_;
  std::map<Layouts, metrics::Evaluator> evaluators_;
  Layouts layouts_;  // this and the next are kept for their memory
  std::vector<uint64_t> samples_;
};

}  // namespace aqlprof::results
