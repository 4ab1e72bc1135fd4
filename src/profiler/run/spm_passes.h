// Fits streamed counters to one GPU.
#pragma once

#include <vector>

#include "profiler/metrics/catalogue.h"
#include "profiler/records/job.h"
#include "profiler/run/request.h"

namespace aqlprof::run {

// Each counter goes into the first pass that has room for all its instances. None if all are for other GPUs
// than that of this number. Throws std::runtime_error if the GPU cannot stream one of them.
std::vector<records::Streaming> spm_passes(const SpmRequest& request, uint32_t gpu_number,
                                           const metrics::Catalogue& catalogue);

}  // namespace aqlprof::run
