// What the waves of thread traces ran, for people and for other tools.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/text_output.h"
#include "profiler/decode/instruction_stats.h"
#include "profiler/results/traced_code.h"

namespace aqlprof::writers {

// In rocprofv3's columns.
void write_instruction_stats(TextOutput& out, const std::vector<decode::FunctionStats>& functions);

// A row for each instruction that a wave issued.
std::unique_ptr<results::DispatchWatcher> issues_csv(TextOutput& out);

// The folder that ROCprof Compute Viewer opens. `counters` names those that the traces sample.
std::unique_ptr<results::DispatchWatcher> viewer_folder(const std::filesystem::path& folder,
                                                        std::vector<std::string> counters);
bool is_viewer_file(const std::string& name);

// Tables of the instructions and source lines that took the most cycles. `note` says what the cycles are.
std::string hot_code_tables(const std::vector<decode::FunctionStats>& functions, uint64_t waves,
                            std::string_view note, size_t width);

// For each traced dispatch of a run, writes the statistics and the viewer's folder beside its traces, under
// rocprofv3's names. They replace those of an earlier run. Then prints the hottest code. Throws if a file
// cannot be written.
void write_traced_run(const std::filesystem::path& records, const std::vector<std::string>& counters,
                      std::FILE* terminal);

}  // namespace aqlprof::writers
