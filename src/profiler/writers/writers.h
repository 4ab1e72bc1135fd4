// One sink for each kind of file. docs/file-formats.md describes the files. The caller commits them.
#pragma once

#include <memory>

#include "base/output_file.h"
#include "profiler/results/results.h"
#include "profiler/results/statistics.h"

namespace aqlprof::writers {

// As in rocprofv3, a CSV file that would have no rows is not created.
std::unique_ptr<results::Sink> counter_collection_csv(OutputFile& file);
std::unique_ptr<results::Sink> kernel_trace_csv(OutputFile& file);
std::unique_ptr<results::Sink> kernel_stats_csv(OutputFile& file, const results::Statistics& statistics);
std::unique_ptr<results::Sink> agent_info_csv(OutputFile& file);

std::unique_ptr<results::Sink> results_json(OutputFile& file);
std::unique_ptr<results::Sink> timeline_json(OutputFile& file);
std::unique_ptr<results::Sink> html_page(OutputFile& file, const results::Statistics& statistics);

}  // namespace aqlprof::writers
