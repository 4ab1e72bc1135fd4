#include "profiler/metrics/yaml_file.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/metrics/formula.h"

namespace aqlprof::metrics {
namespace {

constexpr size_t kMaxExpandedBytes = 2 * kMaxYamlBytes;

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

// The parser's own messages do not point to characters that cannot be seen.
const char* syntax_hint(std::string_view yaml) {
  const auto has = [&](std::string_view part) { return yaml.find(part) != std::string_view::npos; };
  if (has("\n\t")) return "; indent with spaces, not tabs";
  if (has("\xC2\xA0")) return "; replace the no-break spaces with plain ones";
  if (has("\r") && !has("\n")) return "; end the lines with LF or CRLF, not CR";
  return "";
}

}  // namespace

void refuse(const YAML::Node& node, const std::string& cause) { throw YAML::Exception(node.Mark(), cause); }

const YAML::Node& YamlReader::Fields::operator[](const std::string& key) const {
  if (!has(key)) refuse(map, fmt::format("\"{}\" is missing or empty", key));
  return values.at(key);
}

YamlReader::Fields YamlReader::fields(const YAML::Node& node, const std::vector<std::string_view>& keys) {
  if (!node.IsMap()) refuse(node, fmt::format("expected a map with the keys {}", fmt::join(keys, ", ")));
  Fields result{node, {}};
  for (const auto& entry : node) {
    const std::string key = lower_case(text(entry.first));
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      refuse(entry.first, fmt::format("unknown key {}: expected {}", in_quotes(key), fmt::join(keys, ", ")));
    }
    if (!entry.second.IsNull() && !result.values.emplace(key, entry.second).second) {
      refuse(entry.first, in_quotes(key) + " is given twice");
    }
  }
  return result;
}

YamlReader::Items YamlReader::items(const YAML::Node& node) {
  if (!node.IsSequence()) return {node};
  if (node.size() == 0) refuse(node, "this list is empty");
  return {node.begin(), node.end()};
}

std::string YamlReader::text(const YAML::Node& node) {
  if (!node.IsScalar()) refuse(node, "expected text or a number");
  spend(node, node.Scalar().size() + 1);
  return node.Scalar();
}

void YamlReader::spend(const YAML::Node& node, size_t bytes) {
  expanded_bytes_ += bytes;
  if (expanded_bytes_ > kMaxExpandedBytes) {
    refuse(node,
           fmt::format("with its repeats, the text is past the limit of {} MiB", kMaxExpandedBytes >> 20));
  }
}

std::string YamlReader::origin(const YAML::Node& node) const {
  return fmt::format("{}:{}", file_name_, node.Mark().line + 1);
}

void read_yaml(std::string_view yaml, const std::string& file_name,
               const std::function<void(YamlReader&, const YAML::Node&)>& read) {
  const std::string shown_name = one_line(file_name);
  if (yaml.size() > kMaxYamlBytes) {
    throw std::runtime_error(
        fmt::format("{}: the file is larger than the limit of {} MiB", shown_name, kMaxYamlBytes >> 20));
  }
  const auto fault = [&](const YAML::Mark& mark, const std::string& cause) {
    return std::runtime_error(
        fmt::format("{}:{}: {}", shown_name, std::max(mark.line, 0) + 1, one_line(cause)));
  };
  try {
    std::istringstream stream{std::string(yaml)};
    YAML::Parser parser(stream);
    for (OutlineCheck check; parser.HandleNextDocument(check);) continue;
    YamlReader reader(shown_name);
    read(reader, YAML::Load(stream.str()));
  } catch (const YAML::ParserException& error) {
    throw fault(error.mark, "not valid YAML: " + error.msg + syntax_hint(yaml));
  } catch (const YAML::Exception& error) {
    throw fault(error.mark, error.msg);
  }
}

}  // namespace aqlprof::metrics
