#include "profiler/metrics/resolver.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/escape.h"
#include "base/words.h"

namespace aqlprof::metrics {
namespace {

// A fault that already names its file and line.
class LocatedError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Blames the innermost of the user's definitions.
template <class Work>
uint32_t within(const Definition& definition, Work work) {
  try {
    return work();
  } catch (const LocatedError&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (definition.origin.empty()) throw;
    throw LocatedError(fmt::format("{}: {}: {}", definition.origin, definition.name, error.what()));
  }
}

const Block& block_named(const CounterBlocks& gpu, const std::string& name) {
  if (const Block* block = gpu.find_block(name)) return *block;
  std::vector<std::string_view> names;
  for (const Block& block : gpu.blocks()) names.push_back(block.name);
  throw UnknownName(fmt::format("{} has no block {}; it has {}", gpu.topology().target, in_quotes(name),
                                fmt::join(names, " ")));
}

// Inside a formula, nothing says which counter would be in the slot before it.
void check_not_accumulator(const Reference& reference) {
  if (const auto accumulation = accumulation_named(reference.name)) {
    throw std::runtime_error(
        fmt::format("{} has no source inside a formula: write accumulate(COUNTER,{}_RES)", reference.name,
                    accumulation == Accumulation::kLowRes ? "LOW" : "HIGH"));
  }
}

}  // namespace

uint32_t Resolver::add(const Formula& formula) {
  std::vector<uint32_t> stack;
  for (const Term& term : formula) {
    Step step{.operation = term.operation, .constant = term.constant, .picks = term.picks};
    if (term.operation == Operation::kConstant) {
      stack.push_back(add_step(step, {kNowhere}, 1));
    } else if (term.operation == Operation::kCounter) {
      if (formula.size() > 1 || !open_.empty()) check_not_accumulator(term.reference);
      stack.push_back(add_reference(term.reference));
    } else if (is_arithmetic(term.operation)) {
      step.right = stack.back();
      stack.pop_back();
      step.left = stack.back();
      const Places& places = paired_places(places_[step.left], places_[step.right]);
      stack.back() = add_step(step, places, places.size());
    } else {
      step.left = stack.back();
      const Places& operand = places_[step.left];
      stack.back() = add_step(step, regroup(step, operand).places,
                              operand.size() * std::max<size_t>(step.picks.size(), 1));
    }
  }
  return stack.back();
}

uint32_t Resolver::add(const Definition& definition) {
  if (definition.is_metric()) return add_metric(definition);
  return within(definition,
                [&] { return add_counter({definition.name}, definition.block, definition.event); });
}

uint32_t Resolver::add_reference(const Reference& reference) {
  if (reference.event) return add_counter(reference, reference.name, *reference.event);

  const Definition* definition = catalogue_.find(reference.name);
  if (definition != nullptr && !definition->is_metric()) {
    if (!reference.instance && !reference.accumulation) return add(*definition);
    return add_counter(reference, definition->block, definition->event);
  }
  const auto& properties = catalogue_.gpu().topology().properties;
  const auto property = properties.find(lower_case(reference.name));
  if (definition == nullptr && property == properties.end()) {
    throw UnknownName(catalogue_.explain_unknown(reference.name));
  }
  if (reference.instance || reference.accumulation) {
    throw std::runtime_error(fmt::format("{} is not a raw counter, which {} needs", reference.name,
                                         reference.instance ? "an instance number" : "accumulate"));
  }
  return definition != nullptr ? add(*definition) : add_step({.constant = property->second}, {kNowhere}, 1);
}

uint32_t Resolver::add_metric(const Definition& metric) {
  if (const auto start = std::find(open_.begin(), open_.end(), &metric); start != open_.end()) {
    std::string cycle;
    for (auto each = start; each != open_.end(); ++each) cycle += (*each)->name + " -> ";
    throw std::runtime_error("the definitions form a cycle: " + cycle + metric.name);
  }
  auto found = expanded_.find(&metric);
  if (open_.size() + (found == expanded_.end() ? 1 : found->second.levels) > kMaxNesting) {
    throw std::runtime_error(
        fmt::format("metrics are nested deeper than the limit of {} levels", kMaxNesting));
  }
  if (found == expanded_.end()) {
    const size_t outer_levels = std::exchange(levels_, 0);
    open_.push_back(&metric);
    const uint32_t step = within(metric, [&] { return add(parse_formula(metric.formula)); });
    open_.pop_back();
    found = expanded_.emplace(&metric, Expanded{step, std::exchange(levels_, outer_levels) + 1}).first;
  }
  levels_ = std::max(levels_, found->second.levels);
  return found->second.step;
}

uint32_t Resolver::add_counter(const Reference& reference, const std::string& block_name, uint32_t event) {
  const CounterBlocks& gpu = catalogue_.gpu();
  const std::string& target = gpu.topology().target;
  const Block& block = block_named(gpu, block_name);
  const Counter counter{block.id, event, reference.accumulation.value_or(Accumulation::kNone),
                        reference.instance};
  if (const auto found = counter_steps_.find(counter); found != counter_steps_.end()) return found->second;

  if (counter.instance >= block.instances) {
    throw UnknownName(fmt::format("{}[{}] does not exist: the last instance of {} on this {} is {}",
                                  reference.name, *counter.instance, block.name, target,
                                  block.instances - 1));
  }
  if (counter.accumulation != Accumulation::kNone && !block.accumulates) {
    throw UnknownName(fmt::format("{} cannot accumulate counters of block {}", target, block.name));
  }
  if (block.max_event && event > *block.max_event) {
    throw UnknownName(fmt::format("{} cannot count {}:{}: not all of the block's counters take ids over {}",
                                  target, block.name, event, *block.max_event));
  }
  const std::vector<Event> events = gpu.events(counter);
  Places places;
  try {
    for (const Sample& sample : gpu.samples(events)) places.push_back(sample.place);
  } catch (const std::runtime_error& error) {
    throw UnknownName(fmt::format("{} cannot count {}:{}: {}", target, block.name, event, error.what()));
  }
  if (places.empty())
    throw UnknownName(fmt::format("{}:{} gives no values on {}", block.name, event, target));
  std::sort(places.begin(), places.end());

  const Step step{Operation::kCounter, static_cast<uint32_t>(quantity_.inputs.size()),
                  static_cast<uint32_t>(events.size())};
  quantity_.inputs.push_back(counter);
  return counter_steps_[counter] = add_step(step, places, places.size());
}

uint32_t Resolver::add_step(Step step, Places places, size_t cost) {
  expansion_ += cost;
  if (expansion_ > kMaxExpansion) {
    throw std::runtime_error(
        fmt::format("the formulas expand past the limit of {} operations", kMaxExpansion));
  }
  quantity_.steps.push_back(std::move(step));
  places_.push_back(std::move(places));
  return quantity_.steps.size() - 1;
}

}  // namespace aqlprof::metrics
