// Reads rocprofv3's databases, and ours, as a source of records.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "profiler/results/feed.h"

namespace aqlprof::results {

// The path itself if it is a database, or else those that are named *.db under it.
std::vector<std::filesystem::path> find_databases(const std::filesystem::path& path);

struct DatabaseProcess {
  std::filesystem::path file;
  std::string guid;
  Run run;
  Process process;
  uint64_t end = 0;
};

// One run of a program: the processes of each pass, in the order of their ids.
struct DatabaseJob {
  size_t index = 0;  // in Results::jobs
  std::map<size_t, std::vector<DatabaseProcess>> passes;
};

// Adds to the jobs and the notices. A file that cannot be read is left out; it throws only if nothing is
// left.
std::vector<DatabaseJob> survey_databases(const std::vector<std::filesystem::path>& files, Results& results);

void feed_databases(const DatabaseJob& job, Feed& feed);

}  // namespace aqlprof::results
