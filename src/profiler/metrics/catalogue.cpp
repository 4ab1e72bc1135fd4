#include "profiler/metrics/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "base/escape.h"
#include "base/readable.h"
#include "base/words.h"
#include "profiler/metrics/builtin.h"
#include "profiler/metrics/resolver.h"

namespace aqlprof::metrics {
namespace {

// rocprofv3 and rocprof-compute have each spelt these counters both ways.
constexpr std::pair<std::string_view, std::string_view> kOtherPrefixes[] = {
    {"TCC_EA_", "TCC_EA0_"}, {"TCC_EA0_", "TCC_EA_"}, {"CPC_", "CPC_CPC_"}, {"CPF_", "CPF_CPF_"}};

constexpr struct {
  std::string_view suffix, formula, meaning;
} kSuffixes[] = {{"_sum", "reduce({},sum)", "Summed over the whole GPU."},
                 {"_avr", "reduce({},avr)", "The mean over the GPU."},
                 {"_min", "reduce({},min)", "The least anywhere in the GPU."},
                 {"_max", "reduce({},max)", "The most anywhere in the GPU."},
                 {"_ACCUM", "accumulate({},HIGH_RES)", "Added up over every cycle."}};

// The targets that have each built-in name, by the name in capitals.
const std::map<std::string, std::string>& targets_by_name() {
  static const auto kTargets = [] {
    std::map<std::string, std::string> targets;
    for (const std::string& target : supported_targets()) {
      for (const Definition& definition : builtin_definitions(target)) {
        std::string& list = targets[upper_case(definition.name)];
        if (!list.ends_with(target)) list += " " + target;
      }
    }
    return targets;
  }();
  return kTargets;
}

std::optional<Accumulation> accumulation_by(const Quantity& quantity) {
  if (!quantity.formula.empty()) return std::nullopt;
  return accumulation_named(quantity.name.substr(0, quantity.name.find('[')));
}

// Follows a user's list, to give each accumulator the counter that it was meant for.
class Accumulators {
 public:
  explicit Accumulators(const Catalogue& catalogue) : catalogue_(catalogue) {}

  void bind(Quantity& quantity, bool is_repeat) {
    const auto accumulation = accumulation_by(quantity);
    if (!accumulation) return note(quantity, is_repeat);
    Counter& counter = quantity.inputs[0];
    if (!source_ || source_->block != counter.block) return;

    // The plain name must stand for one source, and for the same one if the results' names are resolved
    // again.
    if (!is_repeat && source_ == last_new_source_) named_sources_[quantity.name] = *source_;
    Counter accumulated = *source_;
    accumulated.accumulation = *accumulation;
    if (const auto named = named_sources_.find(quantity.name);
        named == named_sources_.end() || named->second != *source_) {
      quantity = catalogue_.resolve(catalogue_.name_of(accumulated));
      return;
    }
    quantity.description = fmt::format("Adds up {} over time.", catalogue_.name_of(*source_));
    if (catalogue_.gpu().block(counter.block).accumulates) {
      counter = accumulated;
    } else {
      counter.source = source_->id;
    }
  }

 private:
  void note(const Quantity& quantity, bool is_repeat) {
    if (!quantity.formula.empty() || catalogue_.gpu().block(quantity.inputs[0].block).name != "SQ") return;
    source_ = quantity.inputs[0];
    if (!is_repeat) last_new_source_ = source_;
  }

  const Catalogue& catalogue_;
  std::optional<Counter> source_;
  std::optional<Counter> last_new_source_;
  std::map<std::string, Counter> named_sources_;
};

}  // namespace

bool exists_on_some_target(std::string_view name) {
  const std::string key = upper_case(name);
  const auto is_spelt_out = [&](const auto& each) {
    return key.ends_with(upper_case(each.suffix)) &&
           targets_by_name().contains(key.substr(0, key.size() - each.suffix.size()));
  };
  return targets_by_name().contains(key) ||
         std::any_of(std::begin(kSuffixes), std::end(kSuffixes), is_spelt_out);
}

Catalogue::Catalogue(Topology topology, const std::vector<Definition>& extra) : gpu_(std::move(topology)) {
  const std::string& target = gpu_.topology().target;
  for (Definition& definition : builtin_definitions(target)) {
    definitions_.emplace(std::string(definition.name), std::move(definition));
  }
  std::vector<std::string_view> added;
  for (const Definition& definition : extra) {
    const auto& targets = definition.targets;
    if (targets.empty() || std::find(targets.begin(), targets.end(), target) != targets.end()) {
      add(definition);
      added.push_back(definition.name);
    } else {
      for_other_targets_.emplace(upper_case(definition.name), definition);
    }
  }
  for (const auto& [name, definition] : definitions_) {
    spellings_.emplace(upper_case(name), name);
    if (!definition.is_metric())
      event_names_.emplace(std::pair(upper_case(definition.block), definition.event), name);
  }
  Resolver checker(*this);
  for (const std::string_view name : added) checker.add(*find(name));
}

void Catalogue::add(const Definition& definition) {
  Definition& known = definitions_[definition.name];
  const auto meaning = [](const Definition& each) { return std::tie(each.formula, each.block, each.event); };
  if (!known.origin.empty() && meaning(known) != meaning(definition)) {
    throw std::runtime_error(fmt::format("{}: {} is already defined for {}, at {}", definition.origin,
                                         definition.name, gpu_.topology().target, known.origin));
  }
  known = definition;
}

const Definition* Catalogue::find(std::string_view name) const {
  if (const auto exact = definitions_.find(name); exact != definitions_.end()) return &exact->second;
  const auto [first, end] = spellings_.equal_range(upper_case(name));
  if (first == end) return nullptr;
  if (std::next(first) != end) {
    throw std::runtime_error(fmt::format("{} could be {} or {}: write it in the same letter case",
                                         in_quotes(name), first->second, std::next(first)->second));
  }
  return &definitions_.at(first->second);
}

std::optional<Definition> Catalogue::find_respelt(std::string_view name) const {
  if (const Definition* found = find(name)) return *found;
  for (const auto& [written, ours] : kOtherPrefixes) {
    if (!upper_case(name).starts_with(written)) continue;
    const Definition* found = find(fmt::format("{}{}", ours, name.substr(written.size())));
    if (found == nullptr) continue;
    Definition respelt = *found;
    respelt.name.replace(0, ours.size(), written);
    return respelt;
  }
  return std::nullopt;
}

std::optional<Definition> Catalogue::look_up(std::string_view name) const {
  if (auto found = find_respelt(name)) return found;
  for (const auto& [suffix, formula, meaning] : kSuffixes) {
    if (!upper_case(name).ends_with(upper_case(suffix))) continue;
    const auto counter = find_respelt(name.substr(0, name.size() - suffix.size()));
    if (!counter || counter->is_metric()) break;
    return Definition{.name = counter->name + std::string(suffix),
                      .formula = fmt::format(fmt::runtime(formula), counter->name),
                      .unit = counter->unit,
                      .description = one_line(fmt::format("{} {}", counter->description, meaning))};
  }
  return std::nullopt;
}

const Definition* Catalogue::find_channel(const Reference& reference) const {
  if (!reference.instance || reference.event || reference.accumulation) return nullptr;
  return find(fmt::format("{}[{}]", reference.name, *reference.instance));
}

std::string Catalogue::explain_unknown(std::string_view name) const {
  std::string text =
      fmt::format("unknown counter or metric {} on {}", in_quotes(name), gpu_.topology().target);
  const std::string key = upper_case(name);
  if (const auto own = for_other_targets_.find(key); own != for_other_targets_.end()) {
    text += fmt::format(" ({} defines it for {})", own->second.origin, fmt::join(own->second.targets, " "));
  } else if (const auto other = targets_by_name().find(key); other != targets_by_name().end()) {
    text += fmt::format(" (it exists on{})", other->second);
  }
  std::vector<std::string_view> names;
  for (const auto& entry : definitions_) names.push_back(entry.first);
  return text + suggestion(name, names);
}

Quantity Catalogue::resolve(std::string_view request) const {
  const auto [name, formula] = split_name(request);
  Quantity quantity = resolve_formula(formula);
  if (!name.empty()) {
    if (look_up(name)) {
      throw std::runtime_error(
          fmt::format("{} is already the name of a counter or metric: give the formula another", name));
    }
    check_not_accumulator({quantity.name});
    quantity.formula = std::exchange(quantity.name, name);
  }
  for (std::string& caveat : quantity.caveats)
    caveat = fmt::format("{} {}", elided(quantity.name, 80), caveat);
  return quantity;
}

Quantity Catalogue::resolve_formula(std::string_view text) const {
  Formula formula;
  try {
    formula = parse_formula(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{} is not a name or a formula: {}", in_quotes(text), error.what()));
  }
  const auto is_reference = [](const Term& term) { return term.operation == Operation::kCounter; };
  if (std::none_of(formula.begin(), formula.end(), is_reference)) {
    throw std::runtime_error(in_quotes(text) + " names no counter or metric; write a raw event as BLOCK:ID");
  }
  Quantity quantity = Resolver(*this).resolve(formula);

  const Reference& reference = formula[0].reference;
  const std::string instance = reference.instance ? fmt::format("[{}]", *reference.instance) : "";
  const bool is_plain = formula.size() == 1 && !reference.accumulation;
  const Definition* channel = is_plain ? find_channel(reference) : nullptr;
  if (is_plain && reference.event) {
    quantity.name = fmt::format("{}{}:{}", upper_case(reference.name), instance, *reference.event);
  } else if (const auto definition = channel != nullptr ? *channel
                                     : is_plain         ? look_up(reference.name)
                                                        : std::nullopt) {
    quantity.name = definition->name + (channel != nullptr ? "" : instance);
    quantity.unit = definition->unit;
    quantity.description = definition->description;
    quantity.formula = one_line(definition->formula);
  } else {
    quantity.name = quantity.formula = one_line(text);
  }
  if (quantity.inputs.empty() && quantity.formula.empty()) quantity.formula = "0/0";  // it cannot count
  return quantity;
}

std::vector<std::string> Catalogue::expand(const std::string& request) const {
  const bool could_be_patterns = request.find_first_of("+-/()<>=:.") == std::string::npos;
  if (!has_wildcard(request) || !could_be_patterns) return {request};
  std::string as_formula;
  try {
    resolve(request);
    return {request};
  } catch (const UnknownName& error) {
    as_formula = std::string("; as a formula, it has an ") + error.what();
  } catch (const std::runtime_error&) {
    as_formula.clear();
  }

  std::vector<std::string> names;
  for (const std::string& word : split_words(request)) {
    if (!has_wildcard(word)) {
      names.push_back(word);
      continue;
    }
    const size_t before = names.size();
    for (const auto& [name, definition] : definitions_) {
      // A counter's sum would only repeat it, and an accumulator needs a chosen neighbour.
      const bool repeats = name.ends_with("_sum") && matches_pattern(word, name.substr(0, name.size() - 4));
      if (matches_pattern(word, name) && !repeats && !accumulation_named(name)) names.push_back(name);
    }
    // A lone star is a multiplication's.
    if (names.size() > before && (word != "*" || word == request)) continue;
    throw UnknownName(
        fmt::format("nothing on {} matches {}{}", gpu_.topology().target, in_quotes(request), as_formula));
  }
  return names;
}

Quantity Catalogue::quantity_of(const Counter& counter) const {
  const std::string name = name_of(counter);
  const Reference raw{gpu_.block(counter.block).name, counter.instance, counter.id, counter.accumulation};
  Quantity quantity = Resolver(*this).resolve({{Operation::kCounter, 0, raw}});
  quantity.name = name;
  quantity.inputs = {counter};
  if (const auto found = definitions_.find(name); found != definitions_.end() && !found->second.is_metric()) {
    quantity.unit = found->second.unit;
    quantity.description = found->second.description;
  }
  return quantity;
}

std::vector<Quantity> Catalogue::resolve_all(const std::vector<std::string>& requests,
                                             std::vector<Refusal>* unknown) const {
  std::vector<Quantity> quantities;
  std::map<std::string, std::string> formulas;
  for (Quantity& quantity : resolve_each(requests, unknown)) {
    const auto [earlier, is_new] = formulas.emplace(quantity.name, quantity.formula);
    if (earlier->second != quantity.formula)
      throw std::runtime_error(quantity.name + " names two different formulas");
    if (is_new) quantities.push_back(std::move(quantity));
  }
  return quantities;
}

std::vector<Quantity> Catalogue::resolve_each(const std::vector<std::string>& requests,
                                              std::vector<Refusal>* unknown) const {
  if (requests.size() > kMaxRequests) {
    throw std::runtime_error(
        fmt::format("{} names are more than the limit of {}", requests.size(), kMaxRequests));
  }
  std::vector<Quantity> quantities;
  std::set<std::string> names;
  Accumulators accumulators(*this);
  for (const std::string& request : requests) {
    try {
      Quantity quantity = resolve(request);
      accumulators.bind(quantity, names.contains(quantity.name));
      names.insert(quantity.name);
      quantities.push_back(std::move(quantity));
    } catch (const UnknownName& error) {
      if (unknown == nullptr) throw;
      unknown->push_back({request, error.what()});
    }
  }
  return quantities;
}

std::string Catalogue::name_of(const Counter& counter) const {
  const std::string& block = gpu_.block(counter.block).name;
  const std::string instance = counter.instance ? fmt::format("[{}]", *counter.instance) : "";
  const auto known = event_names_.find({block, counter.id});
  std::string name = known != event_names_.end() ? known->second + instance
                                                 : fmt::format("{}{}:{}", block, instance, counter.id);
  if (counter.accumulation == Accumulation::kNone) return name;
  return fmt::format("accumulate({},{}_RES)", name,
                     counter.accumulation == Accumulation::kLowRes ? "LOW" : "HIGH");
}

std::string Catalogue::name_of(const Event& event) const {
  return name_of(Counter{event.block, event.id, event.accumulation});
}

}  // namespace aqlprof::metrics
