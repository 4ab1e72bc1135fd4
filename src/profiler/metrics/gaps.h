// Which of a counter's places have no unit behind them, since it is fused off.
#pragma once

#include "profiler/metrics/counter_blocks.h"
#include "profiler/metrics/shape.h"

namespace aqlprof::metrics {

// `places` are the counter's, in ascending order.
Gaps find_gaps(const CounterBlocks& gpu, const Counter& counter, const Places& places);

}  // namespace aqlprof::metrics
