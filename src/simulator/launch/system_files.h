// The files that Linux's amdgpu driver shows for a machine's GPUs.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "simulator/machine/chip.h"

namespace aqlprof::sim {

// Makes `root`/dev and `root`/sys.
void write_system_files(const std::filesystem::path& root, const std::vector<Chip>& chips);

// Makes the file's folder too. Throws std::system_error.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace aqlprof::sim
