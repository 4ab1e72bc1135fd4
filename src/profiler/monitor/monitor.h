// `aqlprof monitor`: counters of whole GPUs, interval by interval.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profiler/monitor/display.h"
#include "profiler/run/machine.h"

namespace aqlprof::monitor {

struct Monitoring {
  std::vector<uint32_t> gpus;      // empty: all that can be
  std::vector<std::string> names;  // empty: how busy the GPU and its memory are
  std::vector<std::string> definition_files;
  std::chrono::nanoseconds interval{};
  std::optional<std::chrono::nanoseconds> duration;
  Format format = Format::kTable;
  std::filesystem::path file;        // empty: stdout
  std::vector<std::string> command;  // may be empty
  std::filesystem::path library_dir;
};

// Until the duration is over, the program ends, a signal asks us to stop, or the output's reader leaves.
Ending monitor_gpus(const Monitoring& monitoring, const run::Machine& machine);

}  // namespace aqlprof::monitor
