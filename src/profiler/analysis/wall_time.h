// Applies the rules for timelines to each process of a workload.
#pragma once

#include <vector>

#include "profiler/analysis/analysis.h"
#include "profiler/analysis/rules.h"
#include "profiler/analysis/workload.h"

namespace aqlprof::analysis {

// The longest first. Where the workload has no timeline, there is one entry, of which nothing is known.
std::vector<WallTime> analyze_wall_time(const Workload& workload, const Rules& rules);

}  // namespace aqlprof::analysis
