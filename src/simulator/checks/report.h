// What went wrong in a kernel, and where, for people to read.
#pragma once

#include <cstdint>
#include <string>

#include "simulator/checks/heap.h"
#include "simulator/checks/loaded_code.h"
#include "simulator/execute/events.h"

namespace aqlprof::sim::checks {

// The first line is the problem, and the last has no newline. `kernel` is the address of its descriptor.
std::string report_text(const execute::Report& report, uint64_t kernel, const LoadedCode& code,
                        const Heap& heap);

}  // namespace aqlprof::sim::checks
