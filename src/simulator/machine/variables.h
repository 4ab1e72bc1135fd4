// The environment variables of a program that runs on the simulator.
#pragma once

#include <cstdlib>

namespace aqlprof::sim {

// Public: the names of the simulated GPUs, separated by commas.
inline constexpr const char* kGpusVariable = "AQLPROF_SIM";

// Private: the folder through which the launcher and the simulated driver talk.
inline constexpr const char* kFolderVariable = "AQLPROF_SIM_FOLDER";

inline bool on_simulator() { return std::getenv(kGpusVariable) != nullptr; }

}  // namespace aqlprof::sim
