#include "profiler/metrics/definitions.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/metrics/formula.h"

namespace aqlprof::metrics {
namespace {

[[noreturn]] void refuse(const YAML::Node& node, const std::string& cause) {
  throw YAML::Exception(node.Mark(), cause);
}

// Refuses what YAML::Load would take badly: it recurses through any nesting, and drops a second document.
class OutlineCheck : public YAML::EventHandler {
 public:
  // An empty second document is a closing "---". After a stray comma, the parser makes them without end.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (++documents_ > 2) check_document(mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {
    enter(mark);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {
    enter(mark);
  }
  void OnSequenceEnd() override { --depth_; }
  void OnMapEnd() override { --depth_; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t, const std::string&) override {
    check_document(mark);
  }

 private:
  void check_document(const YAML::Mark& mark) const {
    if (documents_ > 1) throw YAML::Exception(mark, "unexpected text after the first YAML document");
  }

  void enter(const YAML::Mark& mark) {
    check_document(mark);
    if (++depth_ <= kMaxNesting) return;
    throw YAML::Exception(mark, fmt::format("nesting is deeper than the limit of {} levels", kMaxNesting));
  }

  size_t documents_ = 0;
  size_t depth_ = 0;
};

class DefinitionsReader {
 public:
  explicit DefinitionsReader(std::string file_name) : file_name_(std::move(file_name)) {}

  std::vector<Definition> read(const YAML::Node& root) {
    if (!root.IsMap()) refuse(root, "expected counter definitions, starting with \"rocprofiler-sdk:\"");
    for (const auto& entry : root) {
      if (const std::string key = text(entry.first); is_name(key)) {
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
  // A map's values by key, without the empty ones.
  struct Fields {
    YAML::Node map;
    std::map<std::string, YAML::Node> values;

    bool has(const std::string& key) const { return values.contains(key); }
    const YAML::Node& operator[](const std::string& key) const {
      if (!has(key)) refuse(map, fmt::format("\"{}\" is missing or empty", key));
      return values.at(key);
    }
  };

  void read_schema(const YAML::Node& node) {
    const Fields top = fields(node, {"counters-schema-version", "counters"});
    if (top.has("counters-schema-version") && text(top["counters-schema-version"]) != "1") {
      refuse(top["counters-schema-version"], "only counters-schema-version 1 is supported");
    }
    for (const YAML::Node& item : items(top["counters"])) {
      const Fields counter = fields(item, {"name", "description", "unit", "properties", "definitions"});
      const Definition common = named(counter["name"], counter);
      for (const YAML::Node& each : items(counter["definitions"])) {
        const Fields variant = fields(each, {"architectures", "block", "event", "expression", "description"});
        add(common, variant, variant.has("architectures") ? items(variant["architectures"]) : Items());
      }
    }
  }

  // The earlier form, NAME: {architectures: {gfx90a/gfx942: {...}}}.
  void read_by_name(const YAML::Node& name, const YAML::Node& node) {
    if (!node.IsMap() || !node["architectures"] || !node["architectures"].IsMap()) {
      refuse(name, fmt::format("expected \"rocprofiler-sdk\", or a map of \"architectures\" under {}",
                               in_quotes(text(name))));
    }
    const Fields counter = fields(node, {"architectures", "description", "unit"});
    const Definition common = named(name, counter);
    for (const auto& entry : counter["architectures"]) {
      add(common, fields(entry.second, {"block", "event", "expression", "description"}), {entry.first});
    }
  }

  Definition named(const YAML::Node& name, const Fields& counter) {
    Definition definition{.name = text(name)};
    if (!is_name(definition.name)) {
      refuse(name, fmt::format("{} is not a name: use up to {} letters, digits and _, and no digit first",
                               in_quotes(definition.name), kMaxNameBytes));
    }
    if (counter.has("unit")) definition.unit = one_line(text(counter["unit"]));
    if (counter.has("description")) definition.description = one_line(text(counter["description"]));
    return definition;
  }

  using Items = std::vector<YAML::Node>;

  void add(Definition definition, const Fields& variant, const Items& architectures) {
    if (definitions_.size() == kMaxDefinitions) {
      refuse(variant.map, fmt::format("more definitions than the limit of {}", kMaxDefinitions));
    }
    if (variant.has("expression") == (variant.has("block") || variant.has("event"))) {
      refuse(variant.map, definition.name + " needs either an expression, or a block and an event");
    }
    if (variant.has("description")) definition.description = one_line(text(variant["description"]));
    for (const YAML::Node& node : architectures) add_targets(node, definition.targets);

    const YAML::Node& body = variant[variant.has("expression") ? "expression" : "block"];
    definition.origin = fmt::format("{}:{}", file_name_, body.Mark().line + 1);
    if (variant.has("expression")) {
      definition.formula = text(body);
      try {
        parse_formula(definition.formula);
      } catch (const std::runtime_error& error) {
        refuse(body, definition.name + ": " + error.what());
      }
    } else {
      definition.block = text(body);
      const std::string event = text(variant["event"]);
      if (!parse_index(event)) refuse(variant["event"], in_quotes(event) + " is not an event number");
      definition.event = *parse_index(event);
    }
    spend(variant.map, definition.description.size() + definition.unit.size());
    definitions_.push_back(std::move(definition));
  }

  void add_targets(const YAML::Node& node, std::vector<std::string>& targets) {
    std::string names = lower_case(text(node));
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

  Fields fields(const YAML::Node& node, const std::vector<std::string_view>& keys) {
    if (!node.IsMap()) refuse(node, fmt::format("expected a map with the keys {}", fmt::join(keys, ", ")));
    Fields result{node, {}};
    for (const auto& entry : node) {
      const std::string key = lower_case(text(entry.first));
      if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
        refuse(entry.first,
               fmt::format("unknown key {}: expected {}", in_quotes(key), fmt::join(keys, ", ")));
      }
      if (!entry.second.IsNull() && !result.values.emplace(key, entry.second).second) {
        refuse(entry.first, in_quotes(key) + " is given twice");
      }
    }
    return result;
  }

  // One item may stand for a list of one.
  static Items items(const YAML::Node& node) {
    if (!node.IsSequence()) return {node};
    if (node.size() == 0) refuse(node, "this list is empty");
    return {node.begin(), node.end()};
  }

  std::string text(const YAML::Node& node) {
    if (!node.IsScalar()) refuse(node, "expected text or a number");
    spend(node, node.Scalar().size() + 1);
    return node.Scalar();
  }

  // Aliases let a small file stand for a huge one.
  void spend(const YAML::Node& node, size_t bytes) {
    expanded_bytes_ += bytes;
    if (expanded_bytes_ > kMaxExpandedBytes) {
      refuse(node,
             fmt::format("with its repeats, the text is past the limit of {} MiB", kMaxExpandedBytes >> 20));
    }
  }

  static constexpr size_t kMaxExpandedBytes = 2 * kMaxDefinitionsBytes;

  std::string file_name_;
  std::vector<Definition> definitions_;
  size_t expanded_bytes_ = 0;
};

// The parser's own messages do not point to characters that cannot be seen.
const char* syntax_hint(std::string_view yaml) {
  const auto has = [&](std::string_view part) { return yaml.find(part) != std::string_view::npos; };
  if (has("\n\t")) return "; indent with spaces, not tabs";
  if (has("\xC2\xA0")) return "; replace the no-break spaces with plain ones";
  if (has("\r") && !has("\n")) return "; end the lines with LF or CRLF, not CR";
  return "";
}

}  // namespace

std::vector<Definition> parse_definitions(std::string_view yaml, const std::string& file_name) {
  const std::string shown_name = one_line(file_name);
  if (yaml.size() > kMaxDefinitionsBytes) {
    throw std::runtime_error(fmt::format("{}: the file is larger than the limit of {} MiB", shown_name,
                                         kMaxDefinitionsBytes >> 20));
  }
  const auto fault = [&](const YAML::Mark& mark, const std::string& cause) {
    return std::runtime_error(
        fmt::format("{}:{}: {}", shown_name, std::max(mark.line, 0) + 1, one_line(cause)));
  };
  try {
    std::istringstream stream{std::string(yaml)};
    YAML::Parser parser(stream);
    for (OutlineCheck check; parser.HandleNextDocument(check);) continue;
    return DefinitionsReader(shown_name).read(YAML::Load(stream.str()));
  } catch (const YAML::ParserException& error) {
    throw fault(error.mark, "not valid YAML: " + error.msg + syntax_hint(yaml));
  } catch (const YAML::Exception& error) {
    throw fault(error.mark, error.msg);
  }
}

std::vector<Definition> read_definitions(const std::filesystem::path& file) {
  // Reads no more than shows that the limit is passed, since the file may be an endless pipe.
  std::string yaml(kMaxDefinitionsBytes + 1, '\0');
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
