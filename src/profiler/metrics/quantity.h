// A requested counter or metric, with every name in it resolved for one GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/metrics/counter.h"

namespace aqlprof::metrics {

enum class Operation : uint8_t {
  // clang-format off
  kConstant, kCounter, kVariable,
  // Place by place, on one, two or three operands.
  kFloor, kCeiling,
  kAdd, kSubtract, kMultiply, kDivide, kLesser, kGreater, kEither,
  kBelow, kAtMost, kAbove, kAtLeast, kEqual, kUnequal, kAnd, kOr,
  kIf,
  // Across places.
  kSum, kAverage, kMinimum, kMaximum, kSelect
  // clang-format on
};

inline bool is_arithmetic(Operation operation) {
  return operation >= Operation::kFloor && operation <= Operation::kIf;
}

inline size_t operand_count(Operation operation) {
  if (operation < Operation::kFloor) return 0;
  if (operation == Operation::kIf) return 3;
  return operation >= Operation::kAdd && operation <= Operation::kOr ? 2 : 1;
}

// What formulas may know of a dispatch, as the variables that an evaluator takes.
inline constexpr std::array<std::string_view, 9> kDispatchVariables = {
    "duration", "grid_size", "workgroup_size", "wave_size",    "vgprs",
    "agprs",    "sgprs",     "lds_bytes",      "scratch_bytes"};
enum DispatchVariable : uint8_t {
  kDuration,
  kGridSize,
  kWorkgroupSize,
  kWaveSize,
  kVgprs,
  kAgprs,
  kSgprs,
  kLdsBytes,
  kScratchBytes
};
using DispatchValues = std::array<double, kDispatchVariables.size()>;

// A dimension that a reduction removes, or whose coordinates a selection keeps.
struct Pick {
  struct Range {
    int32_t first;
    int32_t last;
  };
  Dimension dimension;
  std::vector<Range> ranges;
};

// The places of a counter that have no unit behind them. They read as 0.
struct Gaps {
  std::vector<Coordinates> known;
  uint32_t units_per_xcc = 0;  // if not 0, an XCC's places beyond so many are gaps, known or not
};

struct Step {
  Operation operation = Operation::kConstant;
  std::vector<uint32_t> operands;  // earlier steps
  double constant = 0;
  std::vector<Pick> picks;  // a reduction with none removes every dimension
  uint32_t input = 0;       // an index into the inputs, or into the variables
  uint32_t instances = 0;   // that the counter covers
  Gaps gaps;
};

// Needs nothing of the catalogue that made it.
struct Quantity {
  std::string name;  // in the catalogue's spelling, such as TCC_HIT[3]
  std::string unit;
  std::string description;
  std::string formula;               // empty for a raw counter
  std::vector<Counter> inputs;       // each once; none for a constant such as CU_NUM
  std::vector<Step> steps;           // the last gives the values
  std::optional<uint32_t> total;     // the step that gives the total, if that is not the values' sum
  std::vector<std::string> caveats;  // what whoever asks for it should be told
};

}  // namespace aqlprof::metrics
