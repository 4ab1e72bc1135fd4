// Where the elements of a matrix instruction's operands lie in a wave's registers.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/execute/architecture.h"

namespace aqlprof::sim::execute {

// `blocks` separate products of a square result. A sparse A holds two of every four elements along k.
struct MatrixShape {
  uint32_t side;
  uint32_t depth;
  uint32_t blocks;
  bool sparse;
};

// A line is a column of A, or a row of B or of the result. It lies in consecutive lanes, at one position of
// their registers.
struct Line {
  uint8_t position;
  uint8_t first_lane;
};

// The lines of each block in turn, for elements of `bits` bits.
struct MatrixLayout {
  MatrixLayout(const Architecture& architecture, uint32_t wave_size, const MatrixShape& shape,
               uint32_t a_bits, uint32_t b_bits, uint32_t result_bits);

  std::vector<Line> a;
  std::vector<Line> b;
  std::vector<Line> result;
};

}  // namespace aqlprof::sim::execute
