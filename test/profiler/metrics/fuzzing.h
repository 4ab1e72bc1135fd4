// What must hold for any request that a catalogue has accepted.
#pragma once

#include <cstdlib>

#include "profiler/metrics/evaluation.h"

namespace aqlprof::metrics {

// Small, so that a run is quick, but with several XCCs and engines.
inline Topology fuzzed_topology() { return {"gfx942", 2, 4, 4, 1}; }

// An exception here ends the program, as it should.
inline void plan_and_evaluate(const Catalogue& catalogue, std::span<const Quantity> quantities) {
  const Evaluator evaluator =
      evaluated(catalogue, quantities, [](const Sample& s) { return s.event.id % 3; });
  for (size_t i = 0; i < quantities.size(); ++i) {
    if (!evaluator.available(i) || std::isinf(evaluator.total(i))) std::abort();
  }
}

}  // namespace aqlprof::metrics
