// One sink for each kind of file. docs/file-formats.md describes the files.
#pragma once

#include <filesystem>
#include <memory>

#include "profiler/results/results.h"
#include "profiler/results/statistics.h"

namespace aqlprof::writers {

// As in rocprofv3, a CSV file that would have no rows is not created.
std::unique_ptr<results::Sink> counter_collection_csv(const std::filesystem::path& path);
std::unique_ptr<results::Sink> kernel_trace_csv(const std::filesystem::path& path);
std::unique_ptr<results::Sink> kernel_stats_csv(const std::filesystem::path& path,
                                                const results::Statistics& statistics);
std::unique_ptr<results::Sink> agent_info_csv(const std::filesystem::path& path);

std::unique_ptr<results::Sink> results_json(const std::filesystem::path& path);
std::unique_ptr<results::Sink> timeline_json(const std::filesystem::path& path);
std::unique_ptr<results::Sink> html_page(const std::filesystem::path& path,
                                         const results::Statistics& statistics);

}  // namespace aqlprof::writers
