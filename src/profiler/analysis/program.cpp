#include "profiler/analysis/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/analysis/measurement.h"
#include "profiler/metrics/builtin.h"

namespace aqlprof::analysis {
namespace {

using metrics::kUndefined;
using metrics::Operation;

[[noreturn]] void refuse_rule(const std::string& origin, const std::string& cause) {
  throw std::runtime_error((origin.empty() ? "built-in rules" : origin) + ": " + cause);
}

// What the result of an operation needs. either() needs only the first operand that can have a value.
Program::Node joined_needs(Operation operation, std::span<const Program::Node> operands) {
  Program::Node result{.possible = operation != Operation::kEither};
  for (const Program::Node& operand : operands) {
    if (operation == Operation::kEither && operand.possible) return operand;
    result.possible &= operand.possible;
    result.needs.insert(operand.needs.begin(), operand.needs.end());
  }
  if (!result.possible) result.needs.clear();
  return result;
}

}  // namespace

Program::Program(const Rules& rules, const metrics::Catalogue& catalogue, Constants constants)
    : rules_(rules), catalogue_(&catalogue), constants_(std::move(constants)), cells_(LaunchValues().size()) {
  const metrics::CounterBlocks& gpu = catalogue.gpu();
  families_ = metrics::builtin_traits(gpu.topology().target).families;
  families_.insert(gpu.topology().target);
  const metrics::Block* l2 =
      gpu.find_block("TCC") != nullptr ? gpu.find_block("TCC") : gpu.find_block("GL2C");
  constants_.insert({{"l2_channels", l2->instances * gpu.topology().xcc_count},
                     {"reported_bandwidth", kUndefined},
                     {"product_bandwidth", kUndefined},
                     {"product_clock", kUndefined}});
  compile_rules();
}

Program::Program(const Rules& rules, Constants constants)
    : rules_(rules), constants_(std::move(constants)), cells_(LaunchValues().size()) {
  compile_rules();
}

void Program::compile_rules() {
  const Rules& rules = rules_;
  for (const FigureRule& rule : rules.figures) figures_[rule.name] = {&rule};
  for (const FigureRule& rule : rules.figures) figure(figures_[rule.name], rule.formula.origin);
  for (const PanelRule& panel : rules.panels) check_figures(panel.figures, panel.origin);
  for (const LevelRule& level : rules.levels) {
    for (const Expression* each : {&level.bytes, &level.hit_rate, &level.peak}) add(*each);
  }
  for (const RooflineRule& roofline : rules.rooflines) {
    for (const Expression* each : {&roofline.work, &roofline.peak}) add(*each);
    check_figures(roofline.ceilings, roofline.origin);
  }
  for (const BoundRule& bound : rules.bounds) {
    add(bound.when);
    check_figures(bound.because);
  }
  for (const FindingRule& finding : rules.findings) {
    for (const Expression* each : {&finding.when, &finding.cost}) add(*each);
    for (const Sentence* each : {&finding.seen, &finding.why, &finding.advice}) check_figures(*each);
  }
}

void Program::run(const LaunchValues& launch, std::span<const double> measured) {
  std::copy(launch.begin(), launch.end(), cells_.begin());
  for (size_t i = 0; i < inputs_.size(); ++i) cells_[inputs_[i].cell] = measured[i];
  for (auto& [evaluator, cell] : computations_) {
    evaluator.evaluate({}, cells_);
    cells_[cell] = evaluator.total(0);
  }
}

void Program::add(const Expression& expression) { expressions_[&expression] = compile(expression); }

void Program::check_figures(const std::vector<std::string>& names, const std::string& origin) const {
  for (const std::string& name : names) {
    if (figures_.contains(lower_case(name))) continue;
    std::vector<std::string_view> known;
    for (const FigureRule& rule : rules_.figures) known.push_back(rule.name);
    refuse_rule(origin, "there is no figure " + in_quotes(name) + suggestion(name, known));
  }
}

void Program::check_figures(const Sentence& sentence) const {
  for (const Sentence::Piece& piece : sentence.pieces) {
    if (!piece.figure.empty()) check_figures({piece.figure}, sentence.origin);
  }
}

Program::Node Program::compile(const Expression& expression) {
  const auto is_ours = [&](const std::string& family) { return families_.contains(family); };
  for (const auto& [families, formula] : expression.ways) {
    if (!families.empty() && std::none_of(families.begin(), families.end(), is_ours)) continue;
    if (Node node = compile(formula, expression.origin); node.possible) return node;
  }
  return new_node(kUndefined, false);
}

Program::Node Program::compile(const metrics::Formula& formula, const std::string& origin) {
  metrics::Quantity quantity;
  std::vector<Node> stack;
  std::vector<uint32_t> steps;
  for (const metrics::Term& term : formula) {
    const size_t first = stack.size() - metrics::operand_count(term.operation);
    metrics::Step step{term.operation, {steps.begin() + first, steps.end()}, term.constant};
    Node node = joined_needs(term.operation, std::span(stack).subspan(first));
    if (term.operation == Operation::kCounter) {
      node = look_up(term.reference, origin);
      step = {.operation = Operation::kVariable, .input = node.cell};
    } else if (term.operation > Operation::kIf) {
      refuse_rule(
          origin,
          "here a name is one number for the whole GPU: write NAME or NAME_max, not reduce() or select()");
    }
    stack.resize(first);
    stack.push_back(std::move(node));
    steps.resize(first);
    steps.push_back(quantity.steps.size());
    quantity.steps.push_back(std::move(step));
  }
  Node result = std::move(stack.back());
  if (!result.possible) return result;
  result.cell = new_node(kUndefined, true).cell;
  computations_.push_back({metrics::Evaluator({&quantity, 1}, {}), result.cell});
  return result;
}

Program::Node Program::look_up(const metrics::Reference& reference, const std::string& origin) {
  if (reference.instance || reference.event || reference.accumulation)
    refuse_rule(origin, "here a counter needs its plain name, or that name with _max or _ACCUM");
  // Figures are written in small letters, so that they hide no metric.
  if (const auto found = figures_.find(reference.name); found != figures_.end())
    return figure(found->second, origin);
  if (const auto node = property(reference.name)) return *node;

  const auto measurement = catalogue_ != nullptr ? identify(*catalogue_, reference.name) : std::nullopt;
  if (!measurement) {
    if (const auto found = figures_.find(lower_case(reference.name)); found != figures_.end())
      return figure(found->second, origin);
    if (catalogue_ == nullptr) check_figures({reference.name}, origin);
    if (catalogue_ == nullptr || origin.empty() || metrics::exists_on_some_target(reference.name))
      return new_node(kUndefined, false);
    std::vector<std::string_view> known;
    for (const FigureRule& rule : rules_.figures) known.push_back(rule.name);
    for (const auto& [name, definition] : catalogue_->definitions()) known.push_back(name);
    refuse_rule(origin, "there is no figure, counter or metric " + in_quotes(reference.name) +
                            suggestion(reference.name, known));
  }
  auto input = std::find_if(inputs_.begin(), inputs_.end(),
                            [&](const Input& each) { return each.key == measurement->key; });
  if (input == inputs_.end())
    input = inputs_.insert(input, {measurement->name, measurement->key, new_node(kUndefined, true).cell});
  return {input->cell, true, {static_cast<uint32_t>(input - inputs_.begin())}};
}

Program::Node Program::figure(CompiledFigure& figure, const std::string& origin) {
  if (figure.is_done) return figure.node;
  const FigureRule& rule = *figure.rule;
  if (figure.is_open)
    refuse_rule(origin.empty() ? rule.formula.origin : origin, rule.name + " depends on itself");
  if (++depth_ > metrics::kMaxNesting)
    refuse_rule(origin,
                fmt::format("figures are nested deeper than the limit of {} levels", metrics::kMaxNesting));
  figure.is_open = true;
  if (!rule.formula.ways.empty() && !constants_.contains(rule.name)) {
    figure.node = compile(rule.formula);
  } else if (const auto node = property(rule.name)) {
    figure.node = *node;
  } else {
    refuse_rule(rule.formula.origin, rule.name + " needs a formula");
  }
  figure.is_done = true;
  --depth_;
  return figure.node;
}

std::optional<Program::Node> Program::property(const std::string& name) {
  const std::string key = lower_case(name);
  if (const auto found = constants_.find(key); found != constants_.end())
    return new_node(found->second, true);
  if (catalogue_ == nullptr) return std::nullopt;
  const Constants& properties = catalogue_->gpu().topology().properties;
  if (const auto found = properties.find(key); found != properties.end())
    return new_node(found->second, true);
  uint32_t cell = 0;
  for (const auto names :
       {std::span<const std::string_view>(metrics::kDispatchVariables), {kLaunchVariables}}) {
    for (const std::string_view variable : names) {
      if (variable == key) return Node{cell, true};
      ++cell;
    }
  }
  return std::nullopt;
}

Program::Node Program::new_node(double value, bool possible) {
  cells_.push_back(value);
  return {static_cast<uint32_t>(cells_.size() - 1), possible};
}

}  // namespace aqlprof::analysis
