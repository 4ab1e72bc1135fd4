// Splits a request into passes, the fewest that it can find under these promises:
//  - a metric's inputs share a pass whenever they fit in one;
//  - a repeated counter takes one slot, and is in a second pass only to keep the first promise;
//  - an accumulated counter stays beside its source;
//  - the library accepts every pass, and the same request always gives the same plan.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "profiler/metrics/catalogue.h"

namespace aqlprof::metrics {

inline constexpr size_t kMaxCounters = 8192;  // different ones in a plan

struct Pass {
  std::vector<Counter> counters;   // for people
  std::vector<Event> events;       // for the library, in this order
  std::vector<size_t> quantities;  // those whose value comes from this pass, as indices into the request
};

struct Plan {
  std::vector<Pass> passes;   // none if the request holds only constants
  std::vector<size_t> split;  // metrics that are too large for one pass
  size_t lower_bound = 0;     // no plan that keeps the promises has fewer passes
};

Plan plan_passes(const Catalogue& catalogue, std::span<const Quantity> quantities);

}  // namespace aqlprof::metrics
