// A device of the process's HIP runtime.
#pragma once

#include <array>
#include <filesystem>

#include "profiler/sampling/started_runtime.h"

namespace aqlprof::sampling {

// Every failure throws std::runtime_error, or std::invalid_argument for a number that is no device's.
class HipDevice {
 public:
  // If HIP has not started yet, starts it with the plug-in that enables counting on its queues.
  HipDevice(int number, const std::filesystem::path& library_dir);

  hsa_agent_t agent(const StartedRuntime& hsa) const;

  // Waits for the work of all its streams.
  void synchronise() const;

 private:
  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const;

  LoadedLibrary hip_{"libamdhip64"};
  int number_;
};

}  // namespace aqlprof::sampling
