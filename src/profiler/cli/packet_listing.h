// What the library would write for a request, as text. Buffers have made-up addresses that are easy to read.
#pragma once

#include <span>
#include <string>

#include "library/trace/settings.h"
#include "profiler/metrics/counter.h"

namespace aqlprof::cli {

// These throw, with the library's reason, if it would refuse the request.
std::string list_counter_packets(const hw::Chip& chip, std::span<const metrics::Event> events);
std::string list_trace_packets(const hw::Chip& chip, std::span<const trace::Parameter> parameters);

}  // namespace aqlprof::cli
