// What the thread traces of a run hold.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "profiler/run/gpus.h"

namespace aqlprof::run {

struct SavedTraces {
  size_t files = 0;
  size_t dispatches = 0;
  size_t without_instructions = 0;  // dispatches, in the traces of all their engines
};

SavedTraces inspect_traces(const std::filesystem::path& pass_folder, const std::vector<Node>& nodes);

// For traces of which some are without instructions.
std::string empty_trace_warning(const SavedTraces& traces);

}  // namespace aqlprof::run
