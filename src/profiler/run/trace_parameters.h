// The --att options as the library's parameters for one GPU.
#pragma once

#include <vector>

#include "profiler/metrics/catalogue.h"
#include "profiler/records/job.h"
#include "profiler/run/gpus.h"
#include "profiler/run/request.h"

namespace aqlprof::run {

// Throws std::runtime_error if this GPU cannot trace so, or would trace nothing. RDNA cannot sample
// counters in a trace, so there they are left out.
std::vector<records::TraceParameter> trace_parameters(const TraceRequest& request, const Node& gpu,
                                                      const metrics::Catalogue& catalogue);

}  // namespace aqlprof::run
