// The calls, ranges, copies and allocations of a record file.
#pragma once

#include "base/progress.h"
#include "profiler/results/feed.h"
#include "profiler/results/recording.h"

namespace aqlprof::results {

void feed_spans(const Recording& recording, const Process& process, Feed& feed, Progress& progress);

}  // namespace aqlprof::results
