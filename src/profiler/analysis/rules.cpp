#include "profiler/analysis/rules.h"

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <stdexcept>

#include "base/escape.h"
#include "base/small_file.h"
#include "base/words.h"
#include "library/hw/target.h"
#include "profiler/metrics/builtin.h"
#include "profiler/metrics/yaml_file.h"

namespace aqlprof::analysis {
namespace {

using metrics::refuse;

// In the order in which their panels are shown.
constexpr std::string_view kBuiltinRules[] = {
#include "embedded/peaks.yaml.inc"
    ,
#include "embedded/findings.yaml.inc"
    ,
#include "embedded/memory.yaml.inc"
    ,
#include "embedded/compute.yaml.inc"
    ,
#include "embedded/launch.yaml.inc"
    ,
#include "embedded/timeline.yaml.inc"
};

const std::set<std::string>& known_families() {
  static const auto kFamilies = [] {
    std::set<std::string> families;
    for (const hw::Target& target : hw::targets()) {
      families.merge(metrics::builtin_traits(target.name).families);
      families.insert(target.name);
    }
    return families;
  }();
  return kFamilies;
}

class RulesReader {
 public:
  RulesReader(Rules& rules, metrics::YamlReader& yaml, bool is_builtin)
      : rules_(rules), yaml_(yaml), is_builtin_(is_builtin) {}

  void read(const YAML::Node& root) {
    const Fields file =
        yaml_.fields(root, {"figures", "peaks", "panels", "levels", "rooflines", "bounds", "findings", "sets",
                            "products", "timeline_figures", "timeline_findings"});
    section(file, "figures", rules_.figures, &RulesReader::figure);
    section(file, "peaks", rules_.figures, &RulesReader::peak);
    section(file, "panels", rules_.panels, &RulesReader::panel);
    section(file, "levels", rules_.levels, &RulesReader::level);
    section(file, "rooflines", rules_.rooflines, &RulesReader::roofline);
    section(file, "findings", rules_.findings, &RulesReader::finding);
    section(file, "sets", rules_.sets, &RulesReader::set);
    section(file, "products", rules_.products, &RulesReader::product);
    section(file, "timeline_figures", rules_.timeline_figures, &RulesReader::figure);
    section(file, "timeline_findings", rules_.timeline_findings, &RulesReader::finding);
    // The first bound that holds is the answer, so new ones go before the old.
    const size_t old_bounds = rules_.bounds.size();
    section(file, "bounds", rules_.bounds, &RulesReader::bound);
    std::rotate(rules_.bounds.begin(), rules_.bounds.begin() + old_bounds, rules_.bounds.end());
  }

 private:
  using Fields = metrics::YamlReader::Fields;

  template <class Rule>
  void section(const Fields& file, const char* key, std::vector<Rule>& rules,
               Rule (RulesReader::*read_one)(const YAML::Node&, const YAML::Node&)) {
    if (!file.has(key)) return;
    if (!file[key].IsMap()) refuse(file[key], fmt::format("expected a map of {} by name", key));
    std::set<std::string> names;
    for (const auto& entry : file[key]) {
      Rule rule = (this->*read_one)(entry.first, entry.second);
      if (!names.insert(rule.name).second) refuse(entry.first, in_quotes(rule.name) + " is given twice");
      if (const Rule* earlier = named(rules, rule.name)) {
        rules[earlier - rules.data()] = std::move(rule);
      } else if (rules.size() < kMostRules) {
        rules.push_back(std::move(rule));
      } else {
        refuse(entry.first, fmt::format("more {} than the limit of {}", key, kMostRules));
      }
    }
  }

  FigureRule figure(const YAML::Node& key, const YAML::Node& node) {
    const Fields fields = yaml_.fields(node, {"title", "unit", "formula"});
    FigureRule rule{name(key), title(fields, key), prose(fields, "unit"),
                    optional_expression(fields, "formula")};
    rule.formula.origin = origin(fields.has("formula") ? fields["formula"] : key);
    const FigureRule* earlier = named(rules_.figures, rule.name);
    rule.is_peak = earlier != nullptr && earlier->is_peak;
    return rule;
  }

  FigureRule peak(const YAML::Node& key, const YAML::Node& node) {
    FigureRule rule = figure(key, node);
    rule.is_peak = true;
    return rule;
  }

  PanelRule panel(const YAML::Node& key, const YAML::Node& node) {
    const Fields fields = yaml_.fields(node, {"title", "figures"});
    return {name(key), title(fields, key), names(fields["figures"]), origin(fields["figures"])};
  }

  LevelRule level(const YAML::Node& key, const YAML::Node& node) {
    const Fields fields = yaml_.fields(node, {"title", "bytes", "hit_rate", "peak"});
    return {name(key), title(fields, key), expression(fields["bytes"]),
            optional_expression(fields, "hit_rate"), optional_expression(fields, "peak")};
  }

  RooflineRule roofline(const YAML::Node& key, const YAML::Node& node) {
    const Fields fields = yaml_.fields(node, {"unit", "work", "peak", "ceilings"});
    return {name(key),
            one_line(yaml_.text(fields["unit"])),
            expression(fields["work"]),
            expression(fields["peak"]),
            names(fields["ceilings"]),
            origin(fields["ceilings"])};
  }

  BoundRule bound(const YAML::Node& key, const YAML::Node& node) {
    const Fields fields = yaml_.fields(node, {"bound", "when", "because"});
    const std::string kind = lower_case(yaml_.text(fields["bound"]));
    if (kind != "memory" && kind != "compute" && kind != "latency" && kind != "launch")
      refuse(fields["bound"], "expected memory, compute, latency or launch");
    return {name(key), kind, expression(fields["when"]), sentence(fields["because"])};
  }

  FindingRule finding(const YAML::Node& key, const YAML::Node& node) {
    const Fields fields = yaml_.fields(node, {"title", "when", "cost", "seen", "why", "try"});
    return {name(key),
            title(fields, key),
            expression(fields["when"]),
            optional_expression(fields, "cost"),
            sentence(fields["seen"]),
            sentence(fields["why"]),
            sentence(fields["try"])};
  }

  SetRule set(const YAML::Node& key, const YAML::Node& node) {
    const Fields fields = yaml_.fields(node, {"about", "collects"});
    return {name(key), prose(fields, "about"), names(fields["collects"]), origin(fields["collects"])};
  }

  ProductRule product(const YAML::Node& key, const YAML::Node& node) {
    const std::string name = yaml_.text(key);
    if (!hw::find_product(name)) refuse(key, in_quotes(name) + " is not a known product or target");
    if (!node.IsSequence() || node.size() != 2) refuse(node, "expected [CLOCK IN MHZ, BANDWIDTH IN GB/S]");
    return {name, number(node[0]), number(node[1])};
  }

  std::string name(const YAML::Node& key) {
    const std::string text = yaml_.text(key);
    if (!metrics::is_name(text)) refuse(key, in_quotes(text) + " is not a name: use letters, digits and _");
    return lower_case(text);
  }

  std::vector<std::string> names(const YAML::Node& node) {
    std::vector<std::string> all;
    for (const YAML::Node& item : metrics::YamlReader::items(node)) {
      for (std::string& word : split_words(yaml_.text(item))) all.push_back(std::move(word));
    }
    return all;
  }

  double number(const YAML::Node& node) {
    const std::string text = yaml_.text(node);
    double value = 0;
    const bool is_whole =
        std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
    if (!is_whole || !(value > 0)) refuse(node, in_quotes(text) + " is not a number above 0");
    return value;
  }

  std::string prose(const Fields& fields, const char* key) {
    return fields.has(key) ? one_line(yaml_.text(fields[key])) : "";
  }
  std::string title(const Fields& fields, const YAML::Node& key) {
    return fields.has("title") ? prose(fields, "title") : yaml_.text(key);
  }
  std::string origin(const YAML::Node& node) const { return is_builtin_ ? "" : yaml_.origin(node); }

  Sentence sentence(const YAML::Node& node) {
    if (node.IsMap()) refuse(node, "put a sentence that starts with { in quotes");
    const std::string text = one_line(yaml_.text(node));
    Sentence result{{{}}, origin(node)};
    for (size_t at = 0; at < text.size(); ++at) {
      const size_t close = text[at] == '{' ? text.find_first_of("{}", at + 1) : std::string::npos;
      const std::string inside =
          close == std::string::npos || text[close] != '}' ? "" : text.substr(at + 1, close - at - 1);
      if (!metrics::is_name(inside)) {
        result.pieces.back().text += text[at];
        continue;
      }
      result.pieces.back().figure = lower_case(inside);
      result.pieces.emplace_back();
      at = close;
    }
    return result;
  }

  Expression optional_expression(const Fields& fields, const char* key) {
    return fields.has(key) ? expression(fields[key]) : Expression{};
  }

  Expression expression(const YAML::Node& node) {
    Expression result{{}, origin(node)};
    for (const YAML::Node& item : metrics::YamlReader::items(node)) {
      if (!item.IsMap()) {
        result.ways.push_back({{}, formula(item)});
        continue;
      }
      for (const auto& entry : item) result.ways.push_back({families(entry.first), formula(entry.second)});
    }
    return result;
  }

  std::vector<std::string> families(const YAML::Node& node) {
    std::vector<std::string> words = split_words(lower_case(yaml_.text(node)));
    for (const std::string& word : words) {
      if (!is_builtin_ && !known_families().contains(word))
        refuse(node, fmt::format("{} is not a target or a family, such as cdna3 or rdna", in_quotes(word)));
    }
    return words;
  }

  metrics::Formula formula(const YAML::Node& node) {
    const std::string text = yaml_.text(node);
    try {
      return metrics::parse_formula(text);
    } catch (const std::runtime_error& error) {
      refuse(node, error.what());
    }
  }

  static constexpr size_t kMostRules = 2000;  // of each kind

  Rules& rules_;
  metrics::YamlReader& yaml_;
  bool is_builtin_;
};

void add_file(Rules& rules, std::string_view text, const std::string& file_name, bool is_builtin) {
  metrics::read_yaml(text, file_name, [&](metrics::YamlReader& yaml, const YAML::Node& root) {
    RulesReader(rules, yaml, is_builtin).read(root);
  });
}

}  // namespace

const Rules& builtin_rules() {
  static const Rules kRules = [] {
    Rules rules;
    for (const std::string_view text : kBuiltinRules) add_file(rules, text, "built-in rules", true);
    return rules;
  }();
  return kRules;
}

void add_rules(Rules& rules, std::string_view yaml, const std::string& file_name) {
  add_file(rules, yaml, file_name, false);
}

Rules read_rules(const std::vector<std::string>& files) {
  Rules rules = builtin_rules();
  for (const std::string& file : files) add_rules(rules, read_small_file(file, metrics::kMaxYamlBytes), file);
  return rules;
}

}  // namespace aqlprof::analysis
