// From `-d` and `-o`, with rocprofv3's placeholders, to the start of the files' names.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "profiler/run/launcher.h"

namespace aqlprof::run {

// Under a launcher, a name that would be the same for all ranks gets `_rank<N>`. Throws
// std::invalid_argument for an unknown placeholder.
std::filesystem::path output_prefix(const std::string& directory, const std::string& name,
                                    const std::vector<std::string>& command,
                                    const std::optional<Launcher>& launcher);

// One for each environment variable that the placeholders name and that is not set.
std::vector<std::string> placeholder_notices(const std::string& directory, const std::string& name,
                                             const std::vector<std::string>& command);

// What the ranks' names have in common, as results::Run::name_pattern.
std::string name_pattern(const std::string& directory, const std::string& name,
                         const std::vector<std::string>& command, const Launcher& launcher);

// Throws std::runtime_error if the file system would refuse the names of a run's files, which add up
// to `ending` bytes.
void check_length(const std::filesystem::path& prefix, size_t ending);

std::string host_name();

}  // namespace aqlprof::run
