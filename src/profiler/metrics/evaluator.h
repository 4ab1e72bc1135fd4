// Turns the raw samples of a dispatch into the values of counters and metrics.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "profiler/metrics/quantity.h"

namespace aqlprof::metrics {

// A division by zero gives NaN. Arithmetic passes it on; reductions and totals leave it out, and are
// undefined only if all that they cover is.
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();
inline bool is_undefined(double value) { return std::isnan(value); }

// Make one for each layout of samples and reuse it: evaluate() neither searches nor allocates.
class Evaluator {
 public:
  // `layout` describes the values that evaluate() will get: those of all passes, in any order. A quantity
  // takes its inputs from the first pass that has them all, or else each from the first pass that has it.
  Evaluator(std::span<const Quantity> quantities, std::span<const Sample> layout);

  // Below, `quantity` is an index into the constructor's quantities.

  // False if the layout lacks an input, as when a pass is missing. There are then no values.
  bool available(size_t quantity) const { return !results_[quantity].places.empty(); }

  // Where each value belongs, in ascending order. A single number has the one place kNowhere.
  const std::vector<Coordinates>& places(size_t quantity) const { return results_[quantity].places; }

  // One value for each sample of the layout. A variable that is not given is undefined.
  void evaluate(std::span<const uint64_t> samples, std::span<const double> variables = {});

  // The results of the last evaluate(): one value for each place, undefined where a unit is fused off, and
  // the value for the whole GPU. That is their sum, but for a typed formula it is the formula of the sums.
  std::span<const double> values(size_t quantity) const;
  double total(size_t quantity) const;

 private:
  class Compiler;

  // A run of cells that holds a quantity's values.
  struct Result {
    uint32_t first = 0;
    std::vector<Coordinates> places;
    std::optional<uint32_t> total;
  };
  // So many of these samples have no unit behind them: the first that read 0 are taken for those.
  struct Gap {
    std::vector<uint32_t> cells;
    size_t count;
  };
  struct Variable {
    uint32_t index;
    uint32_t cell;
  };
  // Computes one cell from the cells that operands_[begin, end) name.
  struct Instruction {
    Operation operation;
    uint32_t cell;
    uint32_t begin;
    uint32_t end;
  };

  size_t sample_count_;
  std::vector<Result> results_;
  std::vector<Gap> gaps_;
  std::vector<Variable> variables_;
  std::vector<Instruction> program_;
  std::vector<uint32_t> operands_;
  std::vector<double> cells_;  // the samples come first
};

}  // namespace aqlprof::metrics
