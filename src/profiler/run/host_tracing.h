// The options of one job that say what to trace on the host, and when anything is collected.
#pragma once

#include <string>
#include <vector>

#include "profiler/records/job.h"
#include "profiler/run/options.h"

namespace aqlprof::run {

// Switches on what --sys-trace and its like stand for, unless the job says otherwise itself.
void expand_trace_groups(Options& job);

// Adds to what other jobs of the same output trace. Throws std::invalid_argument.
void add_host_tracing(const Options& job, records::HostJob& host, std::vector<std::string>& notices);

}  // namespace aqlprof::run
