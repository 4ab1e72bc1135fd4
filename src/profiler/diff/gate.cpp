#include "profiler/diff/gate.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>
#include <stdexcept>

#include "base/escape.h"
#include "base/readable.h"
#include "base/words.h"
#include "profiler/diff/cells.h"

namespace aqlprof::diff {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (lower_case(text.substr(0, prefix.size())) != prefix) return false;
  text = trimmed(text.substr(prefix.size()));
  return true;
}

bool take_suffix(std::string_view& text, char last) {
  if (!text.ends_with(last)) return false;
  text = trimmed(text.substr(0, text.size() - 1));
  return true;
}

bool read_limit(std::string_view text, Condition& condition) {
  const bool falls = take_prefix(text, "-") || take_prefix(text, "\u2212");
  condition.has_sign = falls || take_prefix(text, "+");
  if (condition.has_sign) condition.subject = Condition::Subject::kDifference;
  if (take_suffix(text, '%')) condition.subject = Condition::Subject::kPercent;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), condition.limit);
  const bool is_number =
      error == std::errc() && end == text.end() && std::isfinite(condition.limit) && text[0] != '-';
  if (falls) condition.limit = -condition.limit;
  return is_number;
}

// A formula's name may have been typed with other blanks.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase(plain, ' ');
  return plain;
}

const Change* find_change(const KernelChanges& kernel, const std::string& name) {
  auto found = std::ranges::find(kernel.changes, name, &Change::name);
  if (found == kernel.changes.end()) {
    found = std::ranges::find(kernel.changes, plain_name(name),
                              [](const Change& one) { return plain_name(one.name); });
  }
  return found == kernel.changes.end() ? nullptr : &*found;
}

bool is_met(const Condition& condition, double value) {
  constexpr double kRounding = 1e-12;
  if (std::abs(value - condition.limit) <= kRounding * std::abs(condition.limit)) return condition.if_equal;
  return value > condition.limit ? condition.if_greater : condition.if_less;
}

class Judge {
 public:
  Judge(const Comparison& comparison, const Condition& condition)
      : comparison_(comparison), condition_(condition), ruling_{condition.text} {}

  Ruling rule() {
    for (const KernelChanges& kernel : comparison_.kernels) look_at(kernel);
    // A limit on the value itself needs no earlier one.
    if (!is_relative()) {
      for (const KernelChanges& kernel : comparison_.added) look_at(kernel);
    }
    if (ruling_.judged == 0 && ruling_.lines.empty()) say(Outcome::kCannotJudge, why_nothing());
    return ruling_;
  }

 private:
  bool is_relative() const { return condition_.subject != Condition::Subject::kValue; }

  void look_at(const KernelChanges& kernel) {
    const Change* of_dispatch = find_change(kernel, condition_.name);
    if (of_dispatch == nullptr) return;
    const Change change = condition_.of_totals ? of_dispatch->of_totals() : *of_dispatch;
    known_ = true;
    if (change.before.count == 0 && change.after.count == 0) return;
    const std::string where = fmt::format("{}: {}", kernel.title(), change.name);
    if (change.after.count == 0 || (is_relative() && change.before.count == 0)) {
      const bool later = change.after.count == 0;
      return say(Outcome::kCannotJudge,
                 fmt::format("{} {} in {}", where,
                             (later ? change.after : change.before).collected > 0 ? "is undefined"
                                                                                  : "was not collected",
                             (later ? comparison_.after : comparison_.before).folder));
    }
    if (condition_.subject == Condition::Subject::kPercent && !condition_.has_sign &&
        change.unit == "percent") {
      return say(Outcome::kCannotJudge,
                 fmt::format("{0} is a percentage itself: write {1} for its value, or +{1}% for a change",
                             where, condition_.limit));
    }
    ++ruling_.judged;
    if (!is_relative()) {
      if (is_met(condition_, change.after.mean))
        say(Outcome::kFail, where + " is " + amount(change, change.after.mean));
      return;
    }
    const bool in_percent = condition_.subject == Condition::Subject::kPercent;
    if (!is_met(condition_, in_percent ? change.percent() : change.difference())) return;
    // Noise counts as no change at all.
    const bool holds = change.verdict() != Verdict::kNoise || is_met(condition_, 0);
    say(holds ? Outcome::kFail : Outcome::kPass,
        fmt::format("{} went from {} to {}, {}{}", where, amount(change, change.before.mean),
                    amount(change, change.after.mean), change_cell(change),
                    holds ? "" : ", which is " + verdict_cell(change)));
  }

  std::string why_nothing() const {
    if (comparison_.kernels.empty()) return "no kernel matches";
    if (known_) return condition_.name + " is undefined for every kernel";
    std::set<std::string_view> names;
    for (const KernelChanges& kernel : comparison_.kernels) {
      for (const Change& change : kernel.changes) names.insert(change.name);
    }
    const std::string nearest = suggestion(condition_.name, {names.begin(), names.end()});
    return "neither run has " + condition_.name + (nearest.empty() ? "; collect it with --pmc" : nearest);
  }

  void say(Outcome outcome, std::string line) {
    if (ruling_.outcome != Outcome::kFail && outcome != Outcome::kPass) ruling_.outcome = outcome;
    ruling_.lines.push_back(std::move(line));
  }

  const Comparison& comparison_;
  const Condition& condition_;
  Ruling ruling_;
  bool known_ = false;
};

}  // namespace

Condition parse_condition(std::string_view text) {
  Condition condition{one_line(text)};
  const auto refuse = [&](std::string_view cause) {
    throw std::invalid_argument(fmt::format("--fail-if {}: {}", in_quotes(text), cause));
  };
  // The last operator, as a formula's name may hold others.
  const size_t last = text.find_last_of("<>=");
  const size_t name_end = text.find_last_not_of("<>=!", last) + 1;
  std::string_view name = trimmed(text.substr(0, name_end));
  if (last == std::string_view::npos || name.empty())
    refuse("write a name, a comparison and a limit, in quotes, as in 'SQ_WAVES > +5%'");
  const std::string_view sign = text.substr(name_end, last + 1 - name_end);
  if (!std::set<std::string_view>{"<", "<=", ">", ">=", "==", "!="}.contains(sign))
    refuse("the comparison is one of <, <=, >, >=, == and !=");
  condition.if_less = sign[0] == '<' || sign == "!=";
  condition.if_greater = sign[0] == '>' || sign == "!=";
  condition.if_equal = sign.ends_with('=') && sign != "!=";

  if (std::string_view inner = name;
      take_prefix(inner, "total") && take_prefix(inner, "(") && take_suffix(inner, ')')) {
    condition.of_totals = true;
    name = inner;
  }
  condition.name = lower_case(name) == "time" ? "duration" : name;
  if (!read_limit(trimmed(text.substr(last + 1)), condition))
    refuse("the limit is a value such as 100, a change such as +100, or a relative change such as -2.5%");
  if (condition.subject == Condition::Subject::kPercent && !condition.has_sign && condition.if_less &&
      condition.limit != 0)
    refuse("say whether that is a rise or a fall, with + or -");
  return condition;
}

Gate judge(const Comparison& comparison, const std::vector<Condition>& conditions) {
  Gate gate{.doubts = comparison.doubts};
  if (!conditions.empty() && !gate.doubts.empty()) gate.outcome = Outcome::kCannotJudge;
  if (comparison.kernels.empty()) {
    gate.outcome = Outcome::kCannotJudge;
    const bool renamed = !comparison.added.empty() && !comparison.missing.empty();
    gate.doubts.push_back(std::string("no kernel matches") +
                          (renamed ? "; --match OLD=NEW pairs one that was renamed" : ""));
  }
  for (const Condition& condition : conditions) {
    const Outcome outcome = gate.rulings.emplace_back(Judge(comparison, condition).rule()).outcome;
    if (gate.outcome != Outcome::kFail && outcome != Outcome::kPass) gate.outcome = outcome;
  }
  return gate;
}

}  // namespace aqlprof::diff
