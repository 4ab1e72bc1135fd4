// A requested counter or metric, with every name in it resolved for one GPU.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profiler/metrics/counter.h"

namespace aqlprof::metrics {

enum class Operation : uint8_t {
  kConstant,
  kCounter,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kSum,
  kAverage,
  kMinimum,
  kMaximum,
  kSelect
};

inline bool is_arithmetic(Operation operation) {
  return operation >= Operation::kAdd && operation <= Operation::kDivide;
}

// A dimension that a reduction removes, or whose coordinates a selection keeps.
struct Pick {
  struct Range {
    int32_t first;
    int32_t last;
  };
  Dimension dimension;
  std::vector<Range> ranges;
};

struct Step {
  Operation operation = Operation::kConstant;
  uint32_t left = 0;   // an earlier step; for kCounter, an index into the inputs
  uint32_t right = 0;  // an earlier step; for kCounter, how many instances it covers
  double constant = 0;
  std::vector<Pick> picks;  // a reduction with none removes every dimension
};

// Needs nothing of the catalogue that made it.
struct Quantity {
  std::string name;  // in the catalogue's spelling, such as TCC_HIT[3]
  std::string unit;
  std::string description;
  std::string formula;          // empty for a raw counter
  std::vector<Counter> inputs;  // each once; none for a constant such as CU_NUM
  std::vector<Step> steps;      // the last gives the result
};

}  // namespace aqlprof::metrics
