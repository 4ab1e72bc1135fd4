// Files that are read whole.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace aqlprof {

// Throws std::runtime_error if the file cannot be read, or has more than `limit` bytes. It may be an endless
// pipe.
std::string read_small_file(const std::filesystem::path& path, size_t limit);

}  // namespace aqlprof
