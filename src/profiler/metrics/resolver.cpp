#include "profiler/metrics/resolver.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/metrics/gaps.h"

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

// Runs through a formula, giving each term the results of its operands.
template <class Value, class Apply>
Value fold_terms(const Formula& formula, Apply apply) {
  std::vector<Value> stack;
  for (const Term& term : formula) {
    const std::vector<Value> operands(stack.end() - operand_count(term.operation), stack.end());
    stack.resize(stack.size() - operands.size());
    stack.push_back(apply(term, operands));
  }
  return stack.back();
}

}  // namespace

void check_not_accumulator(const Reference& reference) {
  if (const auto accumulation = accumulation_named(reference.name)) {
    throw std::runtime_error(
        fmt::format("{} has no source inside a formula: write accumulate(COUNTER,{}_RES)", reference.name,
                    accumulation == Accumulation::kLowRes ? "LOW" : "HIGH"));
  }
}

uint32_t Resolver::add(const Definition& definition) {
  if (definition.is_metric()) return add_metric(definition);
  return within(definition,
                [&] { return add_counter({definition.name}, definition.block, definition.event); });
}

Quantity Resolver::resolve(const Formula& formula) {
  const auto result =
      fold_terms<Operand>(formula, [&](const Term& term, const std::vector<Operand>& operands) {
        return add_typed(term, operands, formula.size() == 1);
      });
  quantity_.total = result.total;
  if (result.ratios > 0) {
    add_caveat(
        fmt::format("adds up {} ratios, one for each place, as rocprofv3 does. For the ratio of the sums, "
                    "write reduce(A,sum)/reduce(B,sum)",
                    result.ratios));
  }
  return std::move(quantity_);
}

uint32_t Resolver::add(const Formula& formula) {
  return fold_terms<uint32_t>(formula, [&](const Term& term, const std::vector<uint32_t>& operands) {
    return add_term(term, operands, false);
  });
}

uint32_t Resolver::add_term(const Term& term, const std::vector<uint32_t>& operands, bool is_alone) {
  if (term.operation == Operation::kConstant) return add_step({.constant = term.constant}, {{kNowhere}}, 1);
  if (term.operation == Operation::kCounter) {
    if (!is_alone) check_not_accumulator(term.reference);
    return add_reference(term.reference);
  }
  if (is_arithmetic(term.operation)) return add_arithmetic(term.operation, operands);

  const Step step{.operation = term.operation, .operands = operands, .picks = term.picks};
  const Shape& operand = shapes_[operands[0]];
  return add_step(step, {regroup(step, operand.places).places, operand.adds_up},
                  operand.places.size() * std::max<size_t>(step.picks.size(), 1));
}

Resolver::Operand Resolver::add_typed(const Term& term, const std::vector<Operand>& operands, bool is_alone) {
  std::vector<uint32_t> values;
  std::string unpaired;
  size_t ratios = 0;
  for (const Operand& operand : operands) {
    values.push_back(operand.values);
    if (unpaired.empty()) unpaired = operand.unpaired;
    ratios = std::max(ratios, operand.ratios);
  }
  if (!is_arithmetic(term.operation)) {
    if (!unpaired.empty()) throw Unpaired(unpaired);
    const uint32_t step = add_term(term, values, is_alone);
    return {step, std::nullopt, "", shapes_[step].adds_up ? 0 : shapes_[step].places.size()};
  }
  const auto is_single = [&](uint32_t step) { return shapes_[step].places.size() == 1; };
  if (std::all_of(values.begin(), values.end(), is_single))
    return {add_arithmetic(term.operation, values), std::nullopt, unpaired, ratios};

  std::vector<uint32_t> totals(operands.size());
  std::transform(operands.begin(), operands.end(), totals.begin(),
                 [&](auto& each) { return total_of(each); });
  const uint32_t total = add_arithmetic(term.operation, totals);
  if (!unpaired.empty()) return {total, total, unpaired, ratios};
  try {
    return {add_arithmetic(term.operation, values), total, "", ratios};
  } catch (const Unpaired& error) {
    return {total, total, error.what(), ratios};
  }
}

uint32_t Resolver::total_of(const Operand& operand) {
  if (operand.total) return *operand.total;
  if (shapes_[operand.values].places.size() == 1) return operand.values;
  if (!sums_.contains(operand.values))
    sums_[operand.values] = add_term({Operation::kSum}, {operand.values}, false);
  return sums_[operand.values];
}

uint32_t Resolver::add_arithmetic(Operation operation, const std::vector<uint32_t>& operands) {
  Shape shape = shapes_[operands[0]];
  for (const uint32_t operand : operands) {
    shape.places = paired_places(shape.places, shapes_[operand].places);
    shape.adds_up &= shapes_[operand].adds_up;
  }
  if (operation == Operation::kDivide && shapes_[operands[1]].places.size() > 1) shape.adds_up = false;
  const size_t cost = shape.places.size();
  return add_step({.operation = operation, .operands = operands}, std::move(shape), cost);
}

uint32_t Resolver::add_reference(const Reference& reference) {
  if (reference.event) return add_counter(reference, reference.name, *reference.event);
  if (const Definition* channel = catalogue_.find_channel(reference)) return add(*channel);

  const std::optional<Definition> definition = catalogue_.look_up(reference.name);
  if (!reference.instance && !reference.accumulation)
    return definition ? add(*definition) : add_property(reference.name);
  if (definition && !definition->is_metric())
    return add_counter(reference, definition->block, definition->event);
  if (!definition) add_property(reference.name);  // throws if it is nothing at all
  throw std::runtime_error(fmt::format("{} is not a raw counter, which {} needs", reference.name,
                                       reference.instance ? "an instance number" : "accumulate"));
}

uint32_t Resolver::add_property(const std::string& name) {
  const std::string key = lower_case(name);
  const auto& properties = catalogue_.gpu().topology().properties;
  if (const auto property = properties.find(key); property != properties.end())
    return add_step({.constant = property->second}, {{kNowhere}}, 1);
  const auto* variable = std::find(kDispatchVariables.begin(), kDispatchVariables.end(), key);
  if (variable == kDispatchVariables.end()) throw UnknownName(catalogue_.explain_unknown(name));
  const auto index = static_cast<uint32_t>(variable - kDispatchVariables.begin());
  return add_step({.operation = Operation::kVariable, .input = index}, {{kNowhere}}, 1);
}

uint32_t Resolver::add_metric(const Definition& metric) {
  if (const auto start = std::find(open_.begin(), open_.end(), metric.name); start != open_.end()) {
    throw std::runtime_error(fmt::format("the definitions form a cycle: {} -> {}",
                                         fmt::join(start, open_.end(), " -> "), metric.name));
  }
  auto found = expanded_.find(metric.name);
  if (open_.size() + (found == expanded_.end() ? 1 : found->second.levels) > kMaxNesting) {
    throw std::runtime_error(
        fmt::format("metrics are nested deeper than the limit of {} levels", kMaxNesting));
  }
  if (found == expanded_.end()) {
    const size_t outer_levels = std::exchange(levels_, 0);
    open_.push_back(metric.name);
    const uint32_t step = within(metric, [&] { return add(parse_formula(metric.formula)); });
    open_.pop_back();
    found = expanded_.emplace(metric.name, Expanded{step, std::exchange(levels_, outer_levels) + 1}).first;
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

  if (counter.instance.value_or(0) >= block.instances) {
    const std::string lack = block.instances == 0 ? fmt::format("{} has no {}", target, block.name)
                                                  : fmt::format("the last instance of {} on this {} is {}",
                                                                block.name, target, block.instances - 1);
    if (counter.instance >= block.accepted_instances)
      throw UnknownName(fmt::format("{}[{}] does not exist: {}", reference.name, *counter.instance, lack));
    // rocprofv3 takes such a request, and reads whatever answers.
    add_caveat("cannot count, and has no value: " + lack);
    return add_step({.constant = std::numeric_limits<double>::quiet_NaN()}, {{kNowhere}}, 1);
  }
  if (!block.caveat.empty()) add_caveat(fmt::format("uses block {}, which {}", block.name, block.caveat));
  if (counter.accumulation != Accumulation::kNone && !block.accumulates) {
    throw UnknownName(fmt::format("{} cannot accumulate counters of block {}", target, block.name));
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

  const Step step{.operation = Operation::kCounter,
                  .input = static_cast<uint32_t>(quantity_.inputs.size()),
                  .instances = static_cast<uint32_t>(events.size()),
                  .gaps = find_gaps(gpu, counter, places)};
  quantity_.inputs.push_back(counter);
  return counter_steps_[counter] = add_step(step, {places}, places.size());
}

uint32_t Resolver::add_step(Step step, Shape shape, size_t cost) {
  expansion_ += cost;
  if (expansion_ > kMaxExpansion) {
    throw std::runtime_error(
        fmt::format("the formulas expand past the limit of {} operations", kMaxExpansion));
  }
  quantity_.steps.push_back(std::move(step));
  shape.adds_up |= shape.places.size() == 1;
  shapes_.push_back(std::move(shape));
  return quantity_.steps.size() - 1;
}

void Resolver::add_caveat(const std::string& text) {
  std::vector<std::string>& caveats = quantity_.caveats;
  if (std::find(caveats.begin(), caveats.end(), text) == caveats.end()) caveats.push_back(text);
}

}  // namespace aqlprof::metrics
