// Finds the rated clock and memory bandwidth of a GPU.
#pragma once

#include "profiler/analysis/program.h"
#include "profiler/analysis/workload.h"

namespace aqlprof::analysis {

// product_clock, product_bandwidth and reported_bandwidth, where they are known. The product is the one that
// the GPU is named after, or else the nearest in size of its target. A partition gets its share of the
// bandwidth.
Constants ratings_of(const MeasuredGpu& gpu, const std::vector<ProductRule>& products);

}  // namespace aqlprof::analysis
