// Tells separate runs from the ranks of one job, so that no total mixes them.
#pragma once

#include <string>
#include <vector>

#include "profiler/results/recording.h"

namespace aqlprof::results {

// Sets each run's `job`, and returns the jobs' names, the earliest first.
std::vector<std::string> assign_jobs(std::vector<RecordedRun>& runs);

}  // namespace aqlprof::results
