// The environment variables of a program that runs on the simulator.
#pragma once

#include <cstdlib>
#include <string_view>

namespace aqlprof::sim {

// Public: the names of the simulated GPUs, separated by commas.
inline constexpr const char* kGpusVariable = "AQLPROF_SIM";

// Public: 1 if kernels are executed, and if their races are looked for.
inline constexpr const char* kExecuteVariable = "AQLPROF_SIM_EXECUTE";
inline constexpr const char* kCheckRacesVariable = "AQLPROF_SIM_CHECK_RACES";

// Public: set for a process whose counters are to count the kernels of the machine's other processes too.
inline constexpr const char* kWholeGpuVariable = "AQLPROF_SIM_WHOLE_GPU";

// Private: the folder through which the launcher and the simulated driver talk.
inline constexpr const char* kFolderVariable = "AQLPROF_SIM_FOLDER";

inline bool on_simulator() { return std::getenv(kGpusVariable) != nullptr; }

// What the simulated GPUs do with a kernel.
struct Mode {
  bool execute = false;
  bool check_races = false;
};

// That of the simulator that this process is on.
inline Mode current_mode() {
  const auto is_on = [](const char* variable) {
    const char* value = std::getenv(variable);
    return on_simulator() && value != nullptr && std::string_view(value) == "1";
  };
  return {is_on(kExecuteVariable), is_on(kCheckRacesVariable)};
}

}  // namespace aqlprof::sim
