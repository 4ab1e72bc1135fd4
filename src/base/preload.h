// Loads one of our libraries into a child, and into its children.
#pragma once

#include <filesystem>

#include "base/process.h"

namespace aqlprof {

// After those that are already listed. Throws std::runtime_error if it is missing, or cannot be named.
void add_preload(Environment& environment, const std::filesystem::path& library);

}  // namespace aqlprof
