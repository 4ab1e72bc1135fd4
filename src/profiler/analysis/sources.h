// Finds what a folder holds, and reads it: our own runs, rocprof-compute's workloads, or rocprofv3's CSV
// files.
#pragma once

#include <filesystem>
#include <string>

#include "profiler/analysis/workload.h"

namespace aqlprof::analysis {

// `path` is a folder, which is searched to any depth, or one table. For other tools' files, `gpu` may name a
// target or a product in place of the one that they describe. Throws std::runtime_error.
Workload read_workload(const std::filesystem::path& path, const std::string& gpu = "",
                       Grouping grouping = Grouping::kKernel);

}  // namespace aqlprof::analysis
