// What the rules may know of a kernel's mean launch.
#pragma once

#include <string_view>

#include "library/hw/target.h"
#include "profiler/analysis/program.h"
#include "profiler/analysis/workload.h"

namespace aqlprof::analysis {

struct MeanLaunch {
  LaunchValues values;
  std::string_view limiter;  // of occupancy; empty if unknown
};

MeanLaunch mean_launch(const Launches& launches, const hw::Shader& shader);

}  // namespace aqlprof::analysis
