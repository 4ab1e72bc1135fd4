// `aqlprof selftest`: profiles a known launch on each GPU, as `aqlprof run` would, and judges the results.
#pragma once

#include <filesystem>

#include "profiler/run/machine.h"

namespace aqlprof::selftest {

// Prints the verdict on stdout, line by line, so that a machine that freezes shows how far it came. Succeeds
// if at least one GPU was tested, and none failed.
Ending test_gpus(const run::Machine& machine, const std::filesystem::path& library_dir);

}  // namespace aqlprof::selftest
