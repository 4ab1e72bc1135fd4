#include "profiler/metrics/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/metrics/builtin.h"
#include "profiler/metrics/resolver.h"

namespace aqlprof::metrics {
namespace {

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

std::vector<std::string> split_requests(const std::vector<std::string>& arguments) {
  std::vector<std::string> requests;
  for (const std::string& argument : arguments) {
    requests.emplace_back();
    int depth = 0;
    const std::string text = one_line(argument);
    const auto is_operator = [&](size_t at) {
      return std::string_view("+-*/").find(text[at]) != std::string_view::npos;
    };
    for (size_t i = 0; i < text.size(); ++i) {
      const char c = text[i];
      if (c == '(' || c == '[') ++depth;
      if (c == ')' || c == ']') --depth;
      if (depth <= 0 && (c == ',' || (c == ' ' && !is_operator(i - 1) && !is_operator(i + 1)))) {
        requests.emplace_back();
      } else {
        requests.back() += c;
      }
    }
  }
  std::erase(requests, "");
  return requests;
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
  Formula formula;
  try {
    formula = parse_formula(request);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{} is not a name or a formula: {}", in_quotes(request), error.what()));
  }
  const auto is_reference = [](const Term& term) { return term.operation == Operation::kCounter; };
  if (std::none_of(formula.begin(), formula.end(), is_reference)) {
    throw std::runtime_error(in_quotes(request) +
                             " names no counter or metric; write a raw event as BLOCK:ID");
  }
  Resolver resolver(*this);
  resolver.add(formula);
  Quantity quantity = resolver.take();

  const Reference& reference = formula[0].reference;
  const std::string instance = reference.instance ? fmt::format("[{}]", *reference.instance) : "";
  const bool is_plain = formula.size() == 1 && !reference.accumulation;
  if (is_plain && reference.event) {
    quantity.name =
        fmt::format("{}{}:{}", gpu_.block(quantity.inputs[0].block).name, instance, *reference.event);
  } else if (const Definition* definition = is_plain ? find(reference.name) : nullptr) {
    quantity.name = definition->name + instance;
    quantity.unit = definition->unit;
    quantity.description = definition->description;
    quantity.formula = one_line(definition->formula);
  } else {
    quantity.name = quantity.formula = one_line(request);
  }
  return quantity;
}

std::vector<Quantity> Catalogue::resolve_all(const std::vector<std::string>& requests,
                                             std::vector<Refusal>* unknown) const {
  std::vector<Quantity> quantities;
  std::set<std::string> names;
  for (Quantity& quantity : resolve_each(requests, unknown)) {
    if (names.insert(quantity.name).second) quantities.push_back(std::move(quantity));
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
