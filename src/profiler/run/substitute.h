// `aqlprof exec`: another profiler, on our library in place of AMD's.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "profiler/run/machine.h"

namespace aqlprof::run {

// Runs the command, and says on stderr whether any of its processes loaded the library.
Ending run_on_our_library(const std::vector<std::string>& command, const Machine& machine,
                          const std::filesystem::path& library_dir);

}  // namespace aqlprof::run
