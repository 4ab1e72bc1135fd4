#include "profiler/analysis/findings.h"

#include <algorithm>

#include "profiler/analysis/analyze.h"

namespace aqlprof::analysis {

std::string text_of(const Program& program, const Sentence& sentence) {
  std::string text;
  for (const auto& [words, figure] : sentence.pieces) {
    text += words;
    if (!figure.empty())
      text += readable_figure(program.value(program[figure]), program.rule_of(figure).unit);
  }
  return text;
}

void add_finding(std::vector<Finding>& findings, const Program& program, const FindingRule& rule,
                 double cost) {
  const double share = std::clamp(cost, 0.0, 100.0);
  const auto place = std::find_if(findings.begin(), findings.end(),
                                  [&](const Finding& other) { return is_greater(share, other.cost); });
  findings.insert(place, Finding{rule.name, rule.title, share, text_of(program, rule.seen),
                                 text_of(program, rule.why), text_of(program, rule.advice)});
}

}  // namespace aqlprof::analysis
