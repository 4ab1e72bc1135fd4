// Applies the rules to each kernel and each process of a workload.
#pragma once

#include "profiler/analysis/analysis.h"
#include "profiler/analysis/program.h"
#include "profiler/analysis/workload.h"

namespace aqlprof::analysis {

// `peaks` replace those of the rules. Throws std::runtime_error for a fault in the rules.
Analysis analyze(const Workload& workload, const Rules& rules = builtin_rules(), const Constants& peaks = {});

// Such as "8.00 MiB", "45%" or "1,638 GB/s".
std::string readable_figure(double value, const std::string& unit);

}  // namespace aqlprof::analysis
