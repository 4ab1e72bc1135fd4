// One sink for each kind of file. docs/file-formats.md describes the files. The caller commits them.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/output_file.h"
#include "profiler/results/results.h"
#include "profiler/results/statistics.h"

namespace aqlprof::writers {

// With `requests`, it has only those counters, under the names that they have in a list of their own.
std::unique_ptr<results::Sink> counter_collection_csv(
    OutputFile& file, const std::optional<std::vector<std::string>>& requests);
std::unique_ptr<results::Sink> spm_collection_csv(OutputFile& file);
std::unique_ptr<results::Sink> kernel_trace_csv(OutputFile& file);
std::unique_ptr<results::Sink> span_trace_csv(OutputFile& file, results::Family family);
std::unique_ptr<results::Sink> agent_info_csv(OutputFile& file);

// A row for each name in the family; without one, a row for each family.
std::unique_ptr<results::Sink> stats_csv(OutputFile& file, const results::Statistics& statistics,
                                         std::optional<results::Family> family);

std::unique_ptr<results::Sink> results_json(OutputFile& file);
std::unique_ptr<results::Sink> rows(TextOutput& out);
std::unique_ptr<results::Sink> rocpd(OutputFile& file);
std::unique_ptr<results::Sink> timeline_json(OutputFile& file);
std::unique_ptr<results::Sink> pftrace(OutputFile& file);

// `records` are those that are being merged.
std::unique_ptr<results::Sink> html_page(OutputFile& file, const results::Statistics& statistics,
                                         const std::vector<std::filesystem::path>& records);

}  // namespace aqlprof::writers
