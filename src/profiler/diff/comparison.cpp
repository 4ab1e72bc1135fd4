#include "profiler/diff/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/escape.h"

namespace aqlprof::diff {
namespace {

struct NamedKernel {
  std::string name;
  std::string function;
  std::vector<Measure> measures;
};

using Key = std::pair<std::string, std::string>;  // a name, and a target if they are told apart
using Kernels = std::map<Key, NamedKernel>;

// The item of this name, which is added if there is none. Most lists have their names in one order.
template <typename Item>
Item& like(std::vector<Item>& items, const Measure& measure, size_t usual_place) {
  if (usual_place < items.size() && items[usual_place].name == measure.name) return items[usual_place];
  const auto found = std::ranges::find(items, measure.name, &Item::name);
  if (found != items.end()) return *found;
  items.push_back({measure.name, measure.unit, measure.kind});
  return items.back();
}

Kernels by_name(const Side& side, records::NameForm form, bool by_target) {
  Kernels kernels;
  for (const KernelMeasures& part : side.kernels) {
    const std::string name = records::displayed_name(part.symbol, form);
    NamedKernel& kernel = kernels[{name, by_target ? part.target : ""}];
    kernel.name = name;
    kernel.function = records::displayed_name(part.symbol, records::NameForm::kTruncated);
    for (size_t i = 0; i < part.measures.size(); ++i) {
      Measure& whole = like(kernel.measures, part.measures[i], i);
      whole.spread.add(part.measures[i].spread);
      whole.kind = std::min(whole.kind, part.measures[i].kind);
    }
  }
  return kernels;
}

std::string whole_name(const Kernels& kernels, const std::string& typed, const Source& source) {
  std::set<std::string> names;
  for (const auto& [key, kernel] : kernels) {
    if (kernel.name == typed) return typed;
    if (kernel.function == typed) names.insert(kernel.name);
  }
  if (names.size() == 1) return *names.begin();
  if (names.empty())
    throw std::runtime_error(fmt::format("--match: {} has no kernel {}", source.folder, in_quotes(typed)));
  throw std::runtime_error(fmt::format("--match: {} has {} kernels called {}; give a whole name, such as {}",
                                       source.folder, names.size(), in_quotes(typed),
                                       terminal_text(*names.begin())));
}

// Either may be null.
KernelChanges changes_between(const NamedKernel* before, const NamedKernel* after, const Key& key,
                              bool counts_are_exact) {
  KernelChanges kernel{.name = key.first, .target = key.second};
  if (before != nullptr && before->name != key.first) kernel.earlier_name = before->name;
  std::vector<Change>& changes = kernel.changes;
  for (const auto& [side, figures] : {std::pair{after, &Change::after}, {before, &Change::before}}) {
    for (size_t i = 0; side != nullptr && i < side->measures.size(); ++i) {
      Change& change = like(changes, side->measures[i], i);
      change.*figures = side->measures[i].spread.figures();
      change.kind = std::min(change.kind, side->measures[i].kind);
      change.exact = change.kind == Kind::kLaunch || (counts_are_exact && change.kind != Kind::kTime);
    }
  }
  std::erase_if(changes,
                [](const Change& change) { return change.before.collected + change.after.collected == 0; });
  const auto calls = [](const Figures& times) {
    const auto count = static_cast<double>(times.count);
    return times.count == 0 ? Figures() : Figures{1, 1, count, 0, count, count};
  };
  changes.insert(changes.begin(),
                 {"calls", "", Kind::kTime, calls(changes[0].before), calls(changes[0].after), true});
  return kernel;
}

void sort_by_time(std::vector<KernelChanges>& kernels) {
  std::ranges::stable_sort(kernels, std::greater(), [](const KernelChanges& kernel) {
    const auto total = [](const Figures& times) { return times.mean * static_cast<double>(times.count); };
    return std::fmax(total(kernel.changes[1].before), total(kernel.changes[1].after));
  });
}

void note_sources(const Side& before, const Side& after, Comparison& comparison) {
  for (const Side* side : {&before, &after}) {
    for (const std::string& line : side->notices) {
      if (side == &before || std::ranges::count(before.notices, line) == 0)
        comparison.notices.push_back(line);
    }
    std::ranges::copy(side->doubts, std::back_inserter(comparison.doubts));
  }
  if (before.source.targets != after.source.targets)
    comparison.notices.emplace_back("the two ran on different GPUs");
  if (before.source.machinery != after.source.machinery) {
    comparison.doubts.emplace_back(
        "the two runs differ in --sim or --execute, so their numbers are not of one kind");
  } else if (after.source.machinery == Machinery::kSimulated) {
    comparison.notices.emplace_back(
        "without --execute, all counts but those of waves are test patterns, which no change to a kernel "
        "moves");
  }
}

}  // namespace

double Change::difference() const {
  constexpr double kRounding = 1e-12;
  return std::abs(after.mean - before.mean) <= kRounding * std::abs(before.mean) ? 0
                                                                                 : after.mean - before.mean;
}

double Change::percent() const { return difference() == 0 ? 0 : 100 * difference() / std::abs(before.mean); }

Verdict Change::verdict() const {
  if (before.count == 0 || after.count == 0) return Verdict::kIncomparable;
  if (difference() == 0) return Verdict::kSame;
  if (std::isnan(noise())) return Verdict::kUnsure;
  return std::abs(difference()) > noise() ? Verdict::kChanged : Verdict::kNoise;
}

Change Change::of_totals() const {
  Change totals = *this;
  for (Figures* figures : {&totals.before, &totals.after}) {
    const auto count = static_cast<double>(figures->count);
    figures->mean *= count;
    figures->variance_of_mean *= count * count;
  }
  return totals;
}

std::string KernelChanges::title() const {
  return name + (target.empty() ? "" : " on " + target) +
         (earlier_name.empty() ? "" : ", was " + earlier_name);
}

Comparison compare(const Side& before, const Side& after, const Matching& matching) {
  Comparison comparison{before.source, after.source};
  note_sources(before, after, comparison);
  const bool one_form = before.name_forms == after.name_forms && after.name_forms.size() == 1;
  const auto form = one_form ? *after.name_forms.begin() : records::NameForm::kDemangled;
  const bool by_target = before.source.targets.size() > 1 || after.source.targets.size() > 1;
  const Kernels earlier = by_name(before, form, by_target);
  const Kernels later = by_name(after, form, by_target);

  std::map<std::string, std::string> earlier_names;
  for (const auto& [old_name, new_name] : matching.renamed) {
    if (!earlier_names
             .emplace(whole_name(later, new_name, after.source), whole_name(earlier, old_name, before.source))
             .second)
      throw std::runtime_error("--match: two kernels cannot both become " + in_quotes(new_name));
  }

  const records::KernelMatcher matcher(matching.filter);
  const bool exact =
      before.source.machinery == Machinery::kExecuting && after.source.machinery == Machinery::kExecuting;
  std::set<const NamedKernel*> matched;
  for (const auto& [key, kernel] : later) {
    const auto renamed = earlier_names.find(key.first);
    const auto found = earlier.find(renamed == earlier_names.end() ? key : Key(renamed->second, key.second));
    const NamedKernel* partner = found == earlier.end() ? nullptr : &found->second;
    matched.insert(partner);
    if (!matcher.accepts_name(key.first)) continue;
    (partner != nullptr ? comparison.kernels : comparison.added)
        .push_back(changes_between(partner, &kernel, key, exact));
  }
  for (const auto& [key, kernel] : earlier) {
    if (!matched.contains(&kernel) && matcher.accepts_name(key.first))
      comparison.missing.push_back(changes_between(&kernel, nullptr, key, exact));
  }
  for (auto* kernels : {&comparison.kernels, &comparison.added, &comparison.missing}) sort_by_time(*kernels);
  return comparison;
}

}  // namespace aqlprof::diff
