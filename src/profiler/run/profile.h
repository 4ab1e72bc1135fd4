// `aqlprof run`, from checked options to written results.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profiler/run/launcher.h"
#include "profiler/run/machine.h"
#include "profiler/run/request.h"

namespace aqlprof::run {

struct Profiling {
  std::vector<std::string> command;
  std::vector<Request> requests;
  std::optional<size_t> only_pass;  // from 1, counted on through all requests
  std::filesystem::path library_dir;
  std::optional<Launcher> launcher;
};

// Throws if anything is wrong before the program starts. Later faults are printed, and turn the program's
// success into failure.
Ending profile(const Profiling& profiling, const Machine& machine);

}  // namespace aqlprof::run
