// The plug-in that enables counting on every queue that a program makes, where the driver's lock cannot.
#pragma once

#include <filesystem>
#include <string_view>

#include "base/process.h"

namespace aqlprof::sampling {

inline constexpr std::string_view kQueuePlugin = "libaqlprof-queues.so";

inline std::filesystem::path queue_plugin(const std::filesystem::path& library_dir) {
  return library_dir / "aqlprof" / kQueuePlugin;
}

// Adds the variables with which a runtime that starts will load it, beside any other profiler.
inline void load_queue_plugin(Environment& environment, const std::filesystem::path& library_dir) {
  const char* others = std::getenv("HSA_TOOLS_LIB");
  environment["HSA_TOOLS_LIB"] =
      '"' + queue_plugin(library_dir).string() + '"' + (others != nullptr ? std::string(" ") + others : "");
  environment["HSA_TOOLS_ROCPROFILER_V1_TOOLS"] = "1";
}

}  // namespace aqlprof::sampling
