// What `analyze` works out, and what `run --set` collects for it: the built-in files and the user's own.
// docs/analysis-rules.md describes their format.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/metrics/formula.h"

namespace aqlprof::analysis {

// A GPU takes the first way that is for its family, and for which it has the counters.
struct Expression {
  struct Way {
    std::vector<std::string> families;  // empty: all
    metrics::Formula formula;
  };
  std::vector<Way> ways;
  std::string origin;  // FILE:LINE, or empty if built in
};

// Prose, in which {NAME} stands for a figure's value.
struct Sentence {
  struct Piece {
    std::string text;
    std::string figure;  // after the text; may be empty
  };
  std::vector<Piece> pieces;
  std::string origin;
};

struct FigureRule {
  std::string name;
  std::string title;
  std::string unit;
  Expression formula;  // has no ways if the figure is a property of the launch or the GPU
  bool is_peak = false;
};

struct PanelRule {
  std::string name;
  std::string title;
  std::vector<std::string> figures;
  std::string origin;
};

struct LevelRule {
  std::string name;
  std::string title;
  Expression bytes, hit_rate, peak;
};

struct RooflineRule {
  std::string name;
  std::string unit;
  Expression work, peak;
  std::vector<std::string> ceilings;
  std::string origin;
};

struct BoundRule {
  std::string name;
  std::string bound;
  Expression when;
  Sentence because;
};

struct FindingRule {
  std::string name;
  std::string title;
  Expression when, cost;
  Sentence seen, why, advice;
};

struct SetRule {
  std::string name;
  std::string description;
  std::vector<std::string> members;
  std::string origin;
};

struct ProductRule {
  std::string name;
  double clock = 0;      // MHz
  double bandwidth = 0;  // GB/s
};

struct Rules {
  std::vector<FigureRule> figures;
  std::vector<PanelRule> panels;
  std::vector<LevelRule> levels;
  std::vector<RooflineRule> rooflines;
  std::vector<BoundRule> bounds;
  std::vector<FindingRule> findings;
  std::vector<SetRule> sets;
  std::vector<ProductRule> products;
  std::vector<FigureRule> timeline_figures;  // these two are about a process, and have names of their own
  std::vector<FindingRule> timeline_findings;
};

// Null if there is none.
template <class Rule>
const Rule* named(const std::vector<Rule>& rules, std::string_view name) {
  const auto found =
      std::find_if(rules.begin(), rules.end(), [&](const Rule& rule) { return rule.name == name; });
  return found == rules.end() ? nullptr : &*found;
}

const Rules& builtin_rules();

// A rule replaces the earlier one of its name. These throw std::runtime_error with the file, line and cause.
void add_rules(Rules& rules, std::string_view yaml, const std::string& file_name);
Rules read_rules(const std::vector<std::string>& files);

}  // namespace aqlprof::analysis
