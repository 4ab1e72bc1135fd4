#include "profiler/metrics/evaluator.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <tuple>

#include "profiler/metrics/shape.h"

namespace aqlprof::metrics {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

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

double compute(Operation operation, std::span<const uint32_t> operands, const double* cells) {
  const double first = cells[operands.front()];
  const double last = cells[operands.back()];
  double extreme = first;
  Total total;
  switch (operation) {
    case Operation::kAdd:
      return finite_or_undefined(first + last);
    case Operation::kSubtract:
      return finite_or_undefined(first - last);
    case Operation::kMultiply:
      return finite_or_undefined(first * last);
    case Operation::kDivide:
      return last == 0 ? kUndefined : finite_or_undefined(first / last);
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
    default:
      return first;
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
      } else if (step.operation == Operation::kCounter) {
        vectors.push_back(common ? read(quantity, step, *common) : read_anywhere(quantity, step));
        if (vectors.back().cells.empty()) return {};
      } else if (is_arithmetic(step.operation)) {
        vectors.push_back(combine(step.operation, vectors[step.left], vectors[step.right]));
      } else {
        vectors.push_back(gather(step, vectors[step.left]));
      }
    }
    Result result{static_cast<uint32_t>(evaluator_.cells_.size()), vectors.back().places};
    for (const uint32_t cell : vectors.back().cells) emit(Operation::kSelect, {cell});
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
    const Counter& counter = quantity.inputs[step.left];
    const SamplesByPass& passes = samples_of(counter);
    const auto found = passes.find(pass);
    if (found == passes.end()) return {};

    Vector result;
    std::set<uint32_t> instances;
    for (const uint32_t sample : found->second) {
      const uint32_t instance = layout_[sample].event.instance;
      if (counter.instance.value_or(instance) != instance) continue;
      instances.insert(instance);
      result.cells.push_back(sample);
    }
    if (instances.size() < step.right) return {};
    std::stable_sort(result.cells.begin(), result.cells.end(),
                     [&](uint32_t a, uint32_t b) { return layout_[a].place < layout_[b].place; });
    for (const uint32_t sample : result.cells) result.places.push_back(layout_[sample].place);
    return result;
  }

  Vector read_anywhere(const Quantity& quantity, const Step& step) {
    for (const auto& entry : samples_of(quantity.inputs[step.left])) {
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

  Vector combine(Operation operation, const Vector& left, const Vector& right) {
    Vector result{paired_places(left.places, right.places), {}};
    for (size_t i = 0; i < result.places.size(); ++i) {
      result.cells.push_back(
          emit(operation, {left.cells[i % left.cells.size()], right.cells[i % right.cells.size()]}));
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
  std::map<std::tuple<uint32_t, uint32_t, Accumulation>, SamplesByPass> samples_;  // by block and event
};

Evaluator::Evaluator(std::span<const Quantity> quantities, std::span<const Sample> layout)
    : sample_count_(layout.size()), cells_(layout.size()) {
  Compiler compiler(*this, layout);
  for (const Quantity& quantity : quantities) results_.push_back(compiler.compile(quantity));
}

void Evaluator::evaluate(std::span<const uint64_t> samples) {
  if (samples.size() != sample_count_) {
    throw std::invalid_argument("got " + std::to_string(samples.size()) + " samples for a layout of " +
                                std::to_string(sample_count_));
  }
  std::copy(samples.begin(), samples.end(), cells_.begin());
  for (const auto& [operation, cell, begin, end] : program_) {
    cells_[cell] = compute(operation, {operands_.data() + begin, end - begin}, cells_.data());
  }
}

std::span<const double> Evaluator::values(size_t quantity) const {
  return std::span(cells_).subspan(results_[quantity].first, results_[quantity].places.size());
}

double Evaluator::total(size_t quantity) const {
  Total total;
  for (const double value : values(quantity)) total.add(value);
  return total.sum();
}

}  // namespace aqlprof::metrics
