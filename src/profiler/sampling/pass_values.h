// The values of a list of names, whose passes are counted one after another.
#pragma once

#include <span>
#include <vector>

#include "profiler/metrics/evaluator.h"
#include "profiler/metrics/planner.h"

namespace aqlprof::sampling {

class PassValues {
 public:
  // `layouts` has the samples of each of the plan's passes.
  PassValues(std::vector<metrics::Quantity> quantities, const metrics::Plan& plan,
             const std::vector<std::vector<metrics::Sample>>& layouts);

  const std::vector<metrics::Quantity>& quantities() const { return quantities_; }
  size_t pass_count() const { return starts_.size() - 1; }

  // Those that a quantity's value comes from: none for a constant.
  const std::vector<size_t>& passes_of(size_t quantity) const { return passes_[quantity]; }

  // The counts of one pass, or of all, to be filled in. They start at zero.
  std::span<uint64_t> counts(size_t pass) {
    return std::span(counts_).subspan(starts_[pass], starts_[pass + 1] - starts_[pass]);
  }
  std::span<uint64_t> counts() { return counts_; }

  const metrics::Evaluator& evaluate();

 private:
  std::vector<metrics::Quantity> quantities_;
  std::vector<std::vector<size_t>> passes_;
  std::vector<size_t> starts_ = {0};
  std::vector<uint64_t> counts_;
  metrics::Evaluator evaluator_;
};

// Whether it has a shader counter among its inputs, which sees only queues that have counting enabled.
bool is_tied_to_queues(const metrics::CounterBlocks& gpu, const metrics::Quantity& quantity);

}  // namespace aqlprof::sampling
