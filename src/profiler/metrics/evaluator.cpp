#include "profiler/metrics/evaluator.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <tuple>

#include "profiler/metrics/shape.h"

namespace aqlprof::metrics {
namespace {

// Division by zero and overflow both leave the finite numbers.
double finite_or_undefined(double value) { return std::isfinite(value) ? value : kUndefined; }

class Total {
 public:
  void add(double value) {
    if (is_undefined(value)) return;
    sum_ += value;
    ++count_;
  }
  double sum() const { return count_ == 0 ? kUndefined : finite_or_undefined(sum_); }
  double average() const { return sum() / static_cast<double>(std::max<size_t>(count_, 1)); }

 private:
  double sum_ = 0;
  size_t count_ = 0;
};

double truth(bool holds) { return holds ? 1 : 0; }

double of_two(Operation operation, double a, double b) {
  using enum Operation;
  // One side may settle these.
  if (operation == kEither) return is_undefined(a) ? b : a;
  if (operation == kAnd && (a == 0 || b == 0)) return 0;
  if (operation == kOr && (std::abs(a) > 0 || std::abs(b) > 0)) return 1;
  if (is_undefined(a) || is_undefined(b)) return kUndefined;
  // clang-format off
  switch (operation) {
    case kAdd:      return finite_or_undefined(a + b);
    case kSubtract: return finite_or_undefined(a - b);
    case kMultiply: return finite_or_undefined(a * b);
    case kDivide:   return b == 0 ? kUndefined : finite_or_undefined(a / b);
    case kLesser:   return std::min(a, b);
    case kGreater:  return std::max(a, b);
    case kBelow:    return truth(a < b);
    case kAtMost:   return truth(a <= b);
    case kAbove:    return truth(a > b);
    case kAtLeast:  return truth(a >= b);
    case kEqual:    return truth(a == b);
    case kUnequal:  return truth(a != b);
    default:        return truth(operation == kAnd);
  }
  // clang-format on
}

double compute(Operation operation, std::span<const uint32_t> operands, const double* cells) {
  const double first = cells[operands.front()];
  double extreme = first;
  Total total;
  switch (operation) {
    case Operation::kFloor:
      return std::floor(first);
    case Operation::kCeiling:
      return std::ceil(first);
    case Operation::kIf:
      return is_undefined(first) ? kUndefined : cells[operands[first != 0 ? 1 : 2]];
    case Operation::kSum:
    case Operation::kAverage:
      for (const uint32_t cell : operands) total.add(cells[cell]);
      return operation == Operation::kSum ? total.sum() : total.average();
    case Operation::kMinimum:
      for (const uint32_t cell : operands) extreme = std::fmin(extreme, cells[cell]);
      return extreme;
    case Operation::kMaximum:
      for (const uint32_t cell : operands) extreme = std::fmax(extreme, cells[cell]);
      return extreme;
    case Operation::kSelect:
      return first;
    default:
      return of_two(operation, first, cells[operands.back()]);
  }
}

}  // namespace

// Unrolls steps over places into instructions on single cells.
class Evaluator::Compiler {
 public:
  Compiler(Evaluator& evaluator, std::span<const Sample> layout) : evaluator_(evaluator), layout_(layout) {
    for (uint32_t i = 0; i < layout.size(); ++i) {
      const Event& event = layout[i].event;
      samples_[{event.block, event.id, event.accumulation}][layout[i].pass].push_back(i);
    }
  }

  Result compile(const Quantity& quantity) {
    const std::optional<uint32_t> common = pass_with_all(quantity);
    std::vector<Vector> vectors;
    for (const Step& step : quantity.steps) {
      if (step.operation == Operation::kConstant) {
        vectors.push_back({{kNowhere}, {new_cell(step.constant)}});
      } else if (step.operation == Operation::kVariable) {
        vectors.push_back({{kNowhere}, {new_cell(kUndefined)}});
        evaluator_.variables_.push_back({step.input, vectors.back().cells[0]});
      } else if (step.operation == Operation::kCounter) {
        vectors.push_back(common ? read(quantity, step, *common) : read_anywhere(quantity, step));
        if (vectors.back().cells.empty()) return {};
        add_gaps(step.gaps, vectors.back());
      } else if (is_arithmetic(step.operation)) {
        vectors.push_back(combine(step, vectors));
      } else {
        vectors.push_back(gather(step, vectors[step.operands[0]]));
      }
    }
    Result result{in_a_row(vectors.back().cells), vectors.back().places};
    result.total =
        quantity.total ? vectors[*quantity.total].cells[0] : emit(Operation::kSum, vectors.back().cells);
    return result;
  }

 private:
  struct Vector {
    Places places;
    std::vector<uint32_t> cells;
  };

  using SamplesByPass = std::map<uint32_t, std::vector<uint32_t>>;

  const SamplesByPass& samples_of(const Counter& counter) {
    return samples_[{counter.block, counter.id, counter.accumulation}];
  }

  // Empty unless the pass has every instance that the step covers.
  Vector read(const Quantity& quantity, const Step& step, uint32_t pass) {
    const Counter& counter = quantity.inputs[step.input];
    const SamplesByPass& passes = samples_of(counter);
    const auto found = passes.find(pass);
    if (found == passes.end()) return {};

    Vector result;
    std::set<uint32_t> instances;
    for (const uint32_t sample : found->second) {
      const uint32_t instance = layout_[sample].event.instance;
      if (counter.instance ? instance != *counter.instance : instance >= step.instances) continue;
      instances.insert(instance);
      result.cells.push_back(sample);
    }
    if (instances.size() < step.instances) return {};
    std::stable_sort(result.cells.begin(), result.cells.end(),
                     [&](uint32_t a, uint32_t b) { return layout_[a].place < layout_[b].place; });
    for (const uint32_t sample : result.cells) result.places.push_back(layout_[sample].place);
    return result;
  }

  Vector read_anywhere(const Quantity& quantity, const Step& step) {
    for (const auto& entry : samples_of(quantity.inputs[step.input])) {
      if (Vector result = read(quantity, step, entry.first); !result.cells.empty()) return result;
    }
    return {};
  }

  std::optional<uint32_t> pass_with_all(const Quantity& quantity) {
    if (quantity.inputs.empty()) return std::nullopt;
    const Counter& rarest = *std::min_element(
        quantity.inputs.begin(), quantity.inputs.end(),
        [&](const Counter& a, const Counter& b) { return samples_of(a).size() < samples_of(b).size(); });
    for (const auto& entry : samples_of(rarest)) {
      const auto is_missing = [&](const Step& step) {
        return step.operation == Operation::kCounter && read(quantity, step, entry.first).cells.empty();
      };
      if (std::none_of(quantity.steps.begin(), quantity.steps.end(), is_missing)) return entry.first;
    }
    return std::nullopt;
  }

  // Where it is not known which units are fused off, the last instances are the likeliest.
  void add_gaps(const Gaps& gaps, const Vector& counter) {
    if (gaps.known.empty() && gaps.units_per_xcc == 0) return;
    if (!with_gaps_.emplace(counter.cells[0], counter.cells.size()).second) return;
    std::map<int32_t, std::vector<std::tuple<bool, int32_t, int32_t, uint32_t>>> by_xcc;
    for (size_t i = 0; i < counter.cells.size(); ++i) {
      const Coordinates& place = counter.places[i];
      const bool is_known = std::binary_search(gaps.known.begin(), gaps.known.end(), place);
      if (!is_known && gaps.units_per_xcc == 0) continue;
      by_xcc[place[kXcc]].emplace_back(is_known, place[kWgp], place[kInstance], counter.cells[i]);
    }
    for (auto& [xcc, candidates] : by_xcc) {
      if (candidates.size() <= gaps.units_per_xcc) continue;
      std::sort(candidates.rbegin(), candidates.rend());
      Gap gap{{}, candidates.size() - gaps.units_per_xcc};
      for (const auto& candidate : candidates) gap.cells.push_back(std::get<3>(candidate));
      evaluator_.gaps_.push_back(std::move(gap));
    }
  }

  Vector combine(const Step& step, const std::vector<Vector>& vectors) {
    const Places* places = &vectors[step.operands[0]].places;
    for (const uint32_t operand : step.operands) places = &paired_places(*places, vectors[operand].places);
    Vector result{*places, {}};
    std::vector<uint32_t> cells;
    for (size_t i = 0; i < places->size(); ++i) {
      cells.clear();
      for (const uint32_t operand : step.operands)
        cells.push_back(vectors[operand].cells[i % vectors[operand].cells.size()]);
      result.cells.push_back(emit(step.operation, cells));
    }
    return result;
  }

  Vector gather(const Step& step, const Vector& operand) {
    Grouping grouping = regroup(step, operand.places);
    Vector result{std::move(grouping.places), {}};
    for (std::vector<uint32_t>& members : grouping.members) {
      for (uint32_t& member : members) member = operand.cells[member];
      result.cells.push_back(members.size() == 1 ? members[0] : emit(step.operation, members));
    }
    return result;
  }

  // The first of a run of cells that holds these. A counter's samples are such a run already, as a rule.
  uint32_t in_a_row(const std::vector<uint32_t>& cells) {
    const auto leaves_gap = [](uint32_t cell, uint32_t next) { return next != cell + 1; };
    if (std::ranges::adjacent_find(cells, leaves_gap) == cells.end()) return cells.front();
    const auto first = static_cast<uint32_t>(evaluator_.cells_.size());
    for (const uint32_t cell : cells) emit(Operation::kSelect, {cell});
    return first;
  }

  uint32_t new_cell(double value) {
    evaluator_.cells_.push_back(value);
    return evaluator_.cells_.size() - 1;
  }

  uint32_t emit(Operation operation, const std::vector<uint32_t>& cells) {
    std::vector<uint32_t>& operands = evaluator_.operands_;
    const auto begin = static_cast<uint32_t>(operands.size());
    operands.insert(operands.end(), cells.begin(), cells.end());
    const uint32_t cell = new_cell(kUndefined);
    evaluator_.program_.push_back({operation, cell, begin, static_cast<uint32_t>(operands.size())});
    return cell;
  }

  Evaluator& evaluator_;
  std::span<const Sample> layout_;
  std::set<std::pair<uint32_t, size_t>> with_gaps_;  // the counters' first cells, and their sizes
  std::map<std::tuple<uint32_t, uint32_t, Accumulation>, SamplesByPass> samples_;  // by block and event
};

Evaluator::Evaluator(std::span<const Quantity> quantities, std::span<const Sample> layout)
    : sample_count_(layout.size()), cells_(layout.size()) {
  Compiler compiler(*this, layout);
  for (const Quantity& quantity : quantities) results_.push_back(compiler.compile(quantity));
}

void Evaluator::evaluate(std::span<const uint64_t> samples, std::span<const double> variables) {
  if (samples.size() != sample_count_) {
    throw std::invalid_argument("got " + std::to_string(samples.size()) + " samples for a layout of " +
                                std::to_string(sample_count_));
  }
  std::copy(samples.begin(), samples.end(), cells_.begin());
  for (const Gap& gap : gaps_) {
    size_t left = gap.count;
    for (auto cell = gap.cells.begin(); left > 0 && cell != gap.cells.end(); ++cell) {
      if (cells_[*cell] > 0) continue;
      cells_[*cell] = kUndefined;
      --left;
    }
  }
  for (const auto [index, cell] : variables_)
    cells_[cell] = index < variables.size() ? variables[index] : kUndefined;
  for (const auto& [operation, cell, begin, end] : program_) {
    cells_[cell] = compute(operation, {operands_.data() + begin, end - begin}, cells_.data());
  }
}

std::span<const double> Evaluator::values(size_t quantity) const {
  return std::span(cells_).subspan(results_[quantity].first, results_[quantity].places.size());
}

double Evaluator::total(size_t quantity) const {
  const std::optional<uint32_t> cell = results_[quantity].total;
  return cell ? cells_[*cell] : kUndefined;
}

}  // namespace aqlprof::metrics
