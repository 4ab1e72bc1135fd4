// Where the command's libraries are, in a build tree or in an installed tree that may have been moved.
#pragma once

#include <dlfcn.h>

#include <filesystem>

#include "aqlprof/status.h"

namespace aqlprof::cli {

// Holds libaqlprof.so and libhsa-amd-aqlprofile64.so. The private plug-ins are in its folder `aqlprof`.
inline std::filesystem::path library_dir() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&aqlprof_last_error), &library);
  return std::filesystem::canonical(library.dli_fname).parent_path();
}

}  // namespace aqlprof::cli
