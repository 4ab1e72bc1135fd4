// The options of one job that say what to collect, and from which dispatches.
#pragma once

#include <string>
#include <vector>

#include "profiler/run/request.h"

namespace aqlprof::run {

// Such as 3, 1-4 or [0,2,[5-8]]. Throws std::invalid_argument.
std::vector<records::Range> number_ranges(const std::string& original);

// Counters, groups, a trace and a stream cannot share a pass, so each makes a collection. There is at least
// one.
std::vector<Collection> read_collections(const Options& job, std::vector<std::string>& notices);

std::vector<CounterRequest> counter_requests(const Value& value);

}  // namespace aqlprof::run
