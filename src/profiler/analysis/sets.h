// The counters behind the names that `run --set` takes.
#pragma once

#include <string>
#include <vector>

#include "profiler/analysis/program.h"
#include "profiler/metrics/listing.h"

namespace aqlprof::analysis {

// As `run --pmc` takes them. Throws if there is no such set, or if the GPU has none of its counters.
std::vector<std::string> counters_of_set(const Program& program, const std::string& name);

// Those of which the GPU has any counter.
std::vector<metrics::NamedSet> describe_sets(const Program& program);

}  // namespace aqlprof::analysis
