// From saved records to the files and tables that people read.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

namespace aqlprof::writers {

struct Outputs {
  std::filesystem::path prefix;      // DIR/NAME
  bool csv = false;                  // NAME_counter_collection.csv and NAME_agent_info.csv
  bool kernel_trace = false;         // with `csv`: NAME_kernel_trace.csv
  bool stats = false;                // with `csv`: NAME_kernel_stats.csv
  bool json = false;                 // NAME_results.json
  bool timeline = false;             // NAME_timeline.json, for Perfetto and Chrome
  bool summary = false;              // the statistics, on the terminal
  bool tool_notices = false;         // repeat on the terminal what the tool said during the run
  std::filesystem::path page;        // an HTML file, unless empty
  std::vector<std::string> notices;  // to come before those of the merge
};

struct Totals {
  uint64_t dispatches = 0;
  uint64_t counted = 0;     // dispatches that have counter values
  uint64_t unmatched = 0;   // dispatches that a pass lacks, or launched differently
  bool incomplete = false;  // something was damaged or missing
  std::vector<std::filesystem::path> files;
};

// Merges the passes and processes in these records folders and writes the outputs. Then prints the notices,
// the table per kernel and the names of the files to `terminal`. Throws if a file cannot be written, and then
// leaves all earlier files as they were. A terminal that nobody reads is no failure.
Totals write_outputs(const std::vector<std::filesystem::path>& records, const Outputs& outputs,
                     std::FILE* terminal);

}  // namespace aqlprof::writers
