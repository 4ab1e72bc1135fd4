// Reads a user's YAML within limits, so that each fault gives its file and line.
#pragma once

#include <yaml-cpp/yaml.h>

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profiler/metrics/definitions.h"

namespace aqlprof::metrics {

// For use inside read_yaml().
[[noreturn]] void refuse(const YAML::Node& node, const std::string& cause);

class YamlReader {
 public:
  // A map's values by their keys in small letters, without the empty ones.
  struct Fields {
    YAML::Node map;
    std::map<std::string, YAML::Node> values;

    bool has(const std::string& key) const { return values.contains(key); }
    const YAML::Node& operator[](const std::string& key) const;
  };
  using Items = std::vector<YAML::Node>;

  explicit YamlReader(std::string file_name) : file_name_(std::move(file_name)) {}

  Fields fields(const YAML::Node& node, const std::vector<std::string_view>& keys);
  // One item may stand for a list of one.
  static Items items(const YAML::Node& node);
  std::string text(const YAML::Node& node);
  // Counts text against the limit, since aliases let a small file stand for a huge one.
  void spend(const YAML::Node& node, size_t bytes);
  std::string origin(const YAML::Node& node) const;  // FILE:LINE

 private:
  std::string file_name_;
  size_t expanded_bytes_ = 0;
};

// Gives the root of the one document to `read`. Throws std::runtime_error with the file, the line and the
// cause.
void read_yaml(std::string_view yaml, const std::string& file_name,
               const std::function<void(YamlReader&, const YAML::Node&)>& read);

}  // namespace aqlprof::metrics
