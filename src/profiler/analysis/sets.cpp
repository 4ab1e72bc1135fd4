#include "profiler/analysis/sets.h"

#include <fmt/format.h>

#include <stdexcept>

#include "base/escape.h"
#include "base/words.h"

namespace aqlprof::analysis {
namespace {

// Adds up the needs of rules, by their names or by those of their sections.
class Gatherer {
 public:
  explicit Gatherer(const Program& program) : program_(program) {}

  // False if no rule or section has the name.
  bool add(const std::string& name) {
    const Rules& rules = program_.rules();
    found_ = false;
    const auto each = [&](const auto& section, const char* section_name, auto add_rule) {
      found_ |= section_name == name;
      for (const auto& rule : section) {
        if (rule.name != name && section_name != name) continue;
        add_rule(rule);
        found_ = true;
      }
    };
    each(rules.figures, "figures", [&](const FigureRule& rule) { take(rule.name); });
    each(rules.panels, "panels", [&](const PanelRule& rule) {
      for (const std::string& figure : rule.figures) take(lower_case(figure));
    });
    each(rules.levels, "levels", [&](const LevelRule& rule) { take(rule.bytes, rule.hit_rate); });
    each(rules.rooflines, "rooflines", [&](const RooflineRule& rule) { take(rule.work, rule.peak); });
    each(rules.bounds, "bounds", [&](const BoundRule& rule) { take(rule.when); });
    each(rules.findings, "findings", [&](const FindingRule& rule) {
      if (program_[rule.when].possible) take(rule.when, rule.cost);
    });
    return found_;
  }

  Program::Needs needs;

 private:
  template <class... Sources>
  void take(const Sources&... sources) {
    (needs.insert(program_[sources].needs.begin(), program_[sources].needs.end()), ...);
  }

  const Program& program_;
  bool found_ = false;
};

std::vector<std::string> members_of(const Program& program, const SetRule& set) {
  Gatherer gatherer(program);
  std::vector<std::string> counters;
  const auto add = [&](const std::string& name) {
    if (std::find(counters.begin(), counters.end(), name) == counters.end()) counters.push_back(name);
  };
  for (const std::string& member : set.members) {
    if (gatherer.add(lower_case(member))) continue;
    try {
      for (const std::string& name : program.catalogue().expand(member))
        add(program.catalogue().resolve(name).name);
    } catch (const std::runtime_error& error) {
      const bool is_for_others = metrics::exists_on_some_target(member) || metrics::has_wildcard(member);
      if (!is_for_others)
        throw std::runtime_error(fmt::format("{}: {}: {}", set.origin, set.name, error.what()));
    }
  }
  for (const uint32_t input : gatherer.needs) add(program.inputs()[input].name);
  return counters;
}

}  // namespace

std::vector<std::string> counters_of_set(const Program& program, const std::string& name) {
  const SetRule* set = named(program.rules().sets, lower_case(name));
  if (set == nullptr) {
    std::vector<std::string_view> names;
    for (const SetRule& each : program.rules().sets) names.push_back(each.name);
    throw std::runtime_error(
        fmt::format("there is no set {}; there are {}", in_quotes(name), fmt::join(names, ", ")));
  }
  std::vector<std::string> counters = members_of(program, *set);
  if (counters.empty()) {
    throw metrics::UnknownName(fmt::format("{} has no counter of the set {}",
                                           program.catalogue().gpu().topology().target, set->name));
  }
  return counters;
}

std::vector<metrics::NamedSet> describe_sets(const Program& program) {
  const metrics::Catalogue& catalogue = program.catalogue();
  std::vector<metrics::NamedSet> sets;
  for (const SetRule& set : program.rules().sets) {
    const std::vector<std::string> counters = members_of(program, set);
    if (counters.empty()) continue;
    const size_t passes = metrics::plan_passes(catalogue, catalogue.resolve_all(counters)).passes.size();
    sets.push_back({set.name, set.description, catalogue.gpu().topology().target, counters, passes});
  }
  return sets;
}

}  // namespace aqlprof::analysis
