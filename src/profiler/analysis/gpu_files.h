// What other tools save about the machine's GPUs.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "profiler/analysis/workload.h"

namespace aqlprof::analysis {

struct GpuFile {
  // By the names that dispatches may have for them, such as "agent 2". One with no name stands for all.
  std::map<std::string, GpuDescription> gpus;
  std::string command;
};

// rocprof-compute's sysinfo.csv, or rocprofv3's agent_info.csv. Throws std::runtime_error with file and line.
GpuFile read_sysinfo(const std::filesystem::path& path);
GpuFile read_agent_info(const std::filesystem::path& path);

}  // namespace aqlprof::analysis
