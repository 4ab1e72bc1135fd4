// From saved records to the files and tables that people read.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/writers/summary.h"

namespace aqlprof::writers {

// rocprofv3 gives each job of an input file a folder, where scripts look for its counters.
struct JobFolder {
  std::filesystem::path prefix;  // such as DIR/pmc_1/NAME
  std::vector<std::string> counters;
};

inline constexpr size_t kMostJobFolders = 256;  // their files are all open at once

// docs/file-formats.md has the files' names.
struct Outputs {
  std::filesystem::path prefix;        // DIR/NAME
  bool csv = false;                    // of counters and agents, and of any calls, copies and allocations
  bool kernel_trace = false;           // with `csv`
  bool stats = false;                  // with `csv`
  std::vector<JobFolder> job_folders;  // with `csv`
  bool json = false;
  bool rocpd = false;
  bool timeline = false;  // for Perfetto and Chrome
  bool pftrace = false;
  bool html = false;     // the page, as NAME_report.html unless `page` names it
  bool summary = false;  // the statistics, on the terminal
  SummaryForm summary_form;
  bool tool_notices = false;         // repeat on the terminal what the tool said during the run
  std::filesystem::path page;        // an HTML file, unless empty
  std::vector<std::string> notices;  // to come before those of the merge
};

inline constexpr std::string_view kFormatNames = "csv, json, rocpd, timeline, pftrace and html";

// Takes a name that follows -f. Returns a notice, or nothing. Throws std::invalid_argument unless
// is_format().
std::string add_format(std::string_view name, Outputs& outputs);
bool is_format(std::string_view name);

struct Totals {
  uint64_t dispatches = 0;
  uint64_t spans = 0;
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
