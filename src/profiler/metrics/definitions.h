// Definitions of counters and metrics, and users' files of them in rocprofv3's YAML.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace aqlprof::metrics {

inline constexpr size_t kMaxYamlBytes = 2 << 20;
inline constexpr size_t kMaxDefinitions = 20000;

// A counter has a block and an event. A metric has a formula.
struct Definition {
  std::string name;
  std::string block;
  uint32_t event = 0;
  std::string formula;
  std::string unit;
  std::string description;
  std::vector<std::string> targets;  // empty: all
  std::string origin;                // FILE:LINE, or empty if built in

  bool is_metric() const { return !formula.empty(); }
};

// Both throw std::runtime_error with the file, the line and the cause.
std::vector<Definition> read_definitions(const std::filesystem::path& file);
std::vector<Definition> parse_definitions(std::string_view yaml, const std::string& file_name);

// The definitions of all files, in order.
std::vector<Definition> read_definition_files(const std::vector<std::string>& files);

}  // namespace aqlprof::metrics
