#include "profiler/metrics/definitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/metrics/formula.h"
#include "profiler/metrics/yaml_file.h"

namespace aqlprof::metrics {
namespace {

class DefinitionsReader {
 public:
  explicit DefinitionsReader(YamlReader& yaml) : yaml_(yaml) {}

  std::vector<Definition> read(const YAML::Node& root) {
    if (!root.IsMap()) refuse(root, "expected counter definitions, starting with \"rocprofiler-sdk:\"");
    for (const auto& entry : root) {
      if (const std::string key = yaml_.text(entry.first); is_definable(key)) {
        read_by_name(entry.first, entry.second);
      } else if (lower_case(key) == "rocprofiler-sdk") {
        read_schema(entry.second);
      } else {
        refuse(entry.first,
               fmt::format("expected \"rocprofiler-sdk\" or a name, but found {}", in_quotes(key)));
      }
    }
    return std::move(definitions_);
  }

 private:
  using Fields = YamlReader::Fields;
  using Items = YamlReader::Items;

  void read_schema(const YAML::Node& node) {
    const Fields top = yaml_.fields(node, {"counters-schema-version", "counters"});
    if (top.has("counters-schema-version") && yaml_.text(top["counters-schema-version"]) != "1") {
      refuse(top["counters-schema-version"], "only counters-schema-version 1 is supported");
    }
    for (const YAML::Node& item : YamlReader::items(top["counters"])) {
      const Fields counter = yaml_.fields(item, {"name", "description", "unit", "properties", "definitions"});
      const Definition common = named(counter["name"], counter);
      for (const YAML::Node& each : YamlReader::items(counter["definitions"])) {
        const Fields variant =
            yaml_.fields(each, {"architectures", "block", "event", "expression", "description"});
        add(common, variant,
            variant.has("architectures") ? YamlReader::items(variant["architectures"]) : Items());
      }
    }
  }

  // The earlier form, NAME: {architectures: {gfx90a/gfx942: {...}}}.
  void read_by_name(const YAML::Node& name, const YAML::Node& node) {
    if (!node.IsMap() || !node["architectures"] || !node["architectures"].IsMap()) {
      refuse(name, fmt::format("expected \"rocprofiler-sdk\", or a map of \"architectures\" under {}",
                               in_quotes(yaml_.text(name))));
    }
    const Fields counter = yaml_.fields(node, {"architectures", "description", "unit"});
    const Definition common = named(name, counter);
    for (const auto& entry : counter["architectures"]) {
      add(common, yaml_.fields(entry.second, {"block", "event", "expression", "description"}), {entry.first});
    }
  }

  Definition named(const YAML::Node& name, const Fields& counter) {
    Definition definition{.name = yaml_.text(name)};
    if (!is_definable(definition.name)) {
      refuse(name, fmt::format("{} is not a name: use up to {} letters, digits and _, and no digit first",
                               in_quotes(definition.name), kMaxNameBytes));
    }
    if (counter.has("unit")) definition.unit = one_line(yaml_.text(counter["unit"]));
    if (counter.has("description")) definition.description = one_line(yaml_.text(counter["description"]));
    return definition;
  }

  void add(Definition definition, const Fields& variant, const Items& architectures) {
    if (definitions_.size() == kMaxDefinitions) {
      refuse(variant.map, fmt::format("more definitions than the limit of {}", kMaxDefinitions));
    }
    if (variant.has("expression") == (variant.has("block") || variant.has("event"))) {
      refuse(variant.map, definition.name + " needs either an expression, or a block and an event");
    }
    if (variant.has("description")) definition.description = one_line(yaml_.text(variant["description"]));
    for (const YAML::Node& node : architectures) add_targets(node, definition.targets);

    const YAML::Node& body = variant[variant.has("expression") ? "expression" : "block"];
    definition.origin = yaml_.origin(body);
    if (variant.has("expression")) {
      definition.formula = yaml_.text(body);
      try {
        parse_formula(definition.formula);
      } catch (const std::runtime_error& error) {
        refuse(body, definition.name + ": " + error.what());
      }
    } else {
      definition.block = yaml_.text(body);
      const std::string event = yaml_.text(variant["event"]);
      if (!parse_index(event)) refuse(variant["event"], in_quotes(event) + " is not an event number");
      definition.event = *parse_index(event);
    }
    yaml_.spend(variant.map, definition.description.size() + definition.unit.size());
    definitions_.push_back(std::move(definition));
  }

  void add_targets(const YAML::Node& node, std::vector<std::string>& targets) {
    std::string names = lower_case(yaml_.text(node));
    std::replace_if(
        names.begin(), names.end(), [](char c) { return c == '/' || c == ','; }, ' ');
    std::istringstream words(names);
    const size_t before = targets.size();
    for (std::string word; words >> word; targets.push_back(word)) {
      if (!word.starts_with("gfx") || !is_name(word)) {
        refuse(node, in_quotes(word) + " is not an architecture such as gfx90a");
      }
    }
    if (targets.size() == before) refuse(node, "an architecture's name is empty");
  }

  YamlReader& yaml_;
  std::vector<Definition> definitions_;
};

}  // namespace

std::vector<Definition> parse_definitions(std::string_view yaml, const std::string& file_name) {
  std::vector<Definition> definitions;
  read_yaml(yaml, file_name, [&](YamlReader& reader, const YAML::Node& root) {
    definitions = DefinitionsReader(reader).read(root);
  });
  return definitions;
}

std::vector<Definition> read_definitions(const std::filesystem::path& file) {
  // Reads no more than shows that the limit is passed, since the file may be an endless pipe.
  std::string yaml(kMaxYamlBytes + 1, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(yaml.data(), static_cast<std::streamsize>(yaml.size()));
  if (!stream.is_open() || stream.bad()) {
    throw std::runtime_error(
        fmt::format("cannot read {}: {}", one_line(file.string()), std::strerror(errno)));
  }
  yaml.resize(stream.gcount());
  return parse_definitions(yaml, file.string());
}

std::vector<Definition> read_definition_files(const std::vector<std::string>& files) {
  std::vector<Definition> all;
  for (const std::string& file : files) {
    for (Definition& definition : read_definitions(file)) all.push_back(std::move(definition));
  }
  return all;
}

}  // namespace aqlprof::metrics
