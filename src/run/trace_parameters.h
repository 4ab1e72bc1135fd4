// The --att options as the library's parameters for one GPU.
#pragma once

#include <vector>

#include "metrics/catalogue.h"
#include "run/gpus.h"
#include "run/request.h"
#include "tool/job.h"

namespace aqlprof::run {

// Throws std::runtime_error if this GPU cannot trace so, or would trace nothing.
std::vector<tool::TraceParameter> trace_parameters(const TraceRequest& request, const Node& gpu,
                                                   const metrics::Catalogue& catalogue);

}  // namespace aqlprof::run
