#include "simulator/execute/matrix_layout.h"

#include <algorithm>

namespace aqlprof::sim::execute {
namespace {

Line line_at(uint32_t position, uint32_t first_lane) {
  return {static_cast<uint8_t>(position), static_cast<uint8_t>(first_lane)};
}

// CDNA deals a block's lines out to its groups of lanes, `run` at a time.
std::vector<Line> dealt_lines(const MatrixShape& shape, uint32_t lines, uint32_t run) {
  const uint32_t groups = 64 / (shape.side * shape.blocks);
  run = std::min(run, lines / groups);
  std::vector<Line> all;
  for (uint32_t block = 0; block < shape.blocks; ++block) {
    for (uint32_t line = 0; line < lines; ++line) {
      const uint32_t group = line / run % groups;
      all.push_back(
          line_at(line / (run * groups) * run + line % run, (group * shape.blocks + block) * shape.side));
    }
  }
  return all;
}

std::vector<Line> cdna_factor(const MatrixShape& shape, uint32_t lines, uint32_t bits) {
  return dealt_lines(shape, lines, bits >= 8 ? 128 / bits : lines);
}

std::vector<Line> cdna_result(const MatrixShape& shape, uint32_t bits) {
  const uint32_t run = bits == 64 ? 1 : 4;
  if (shape.side == 4) return dealt_lines(shape, shape.side, run);
  // Larger blocks each fill the wave, and follow one another in the registers.
  std::vector<Line> all;
  for (uint32_t block = 0; block < shape.blocks; ++block) {
    for (const Line line : dealt_lines({shape.side, shape.depth, 1}, shape.side, run)) {
      all.push_back(line_at(block * shape.side * shape.side / 64 + line.position, line.first_lane));
    }
  }
  return all;
}

// Every 16 lanes hold a whole copy.
std::vector<Line> gfx11_factor(uint32_t lines) {
  std::vector<Line> all;
  for (uint32_t line = 0; line < lines; ++line) all.push_back(line_at(line, 0));
  return all;
}

// An element has a register to itself, however narrow it is.
std::vector<Line> gfx11_result(uint32_t wave_size, uint32_t bits) {
  const uint32_t groups = wave_size / 16;
  std::vector<Line> all;
  for (uint32_t line = 0; line < 16; ++line)
    all.push_back(line_at(line / groups * 32 / bits, line % groups * 16));
  return all;
}

// Each 16 of the first 32 lanes hold half of the lines. A wave of 64 moves the later half of their registers
// to its other lanes, if there are several. AMD numbers k otherwise, but alike in A and B.
std::vector<Line> gfx12_operand(uint32_t wave_size, uint32_t lines, uint32_t bits) {
  const uint32_t half = lines / 2;
  const uint32_t in_lane = wave_size == 64 && half * bits > 32 ? half / 2 : half;
  std::vector<Line> all;
  for (uint32_t line = 0; line < lines; ++line) {
    all.push_back(line_at(line % in_lane, line / half * 16 + line % half / in_lane * 32));
  }
  return all;
}

}  // namespace

MatrixLayout::MatrixLayout(const Architecture& architecture, uint32_t wave_size, const MatrixShape& shape,
                           uint32_t a_bits, uint32_t b_bits, uint32_t result_bits) {
  const uint32_t a_lines = shape.sparse ? shape.depth / 2 : shape.depth;
  if (architecture.major == 9) {
    a = cdna_factor(shape, a_lines, a_bits);
    b = cdna_factor(shape, shape.depth, b_bits);
    result = cdna_result(shape, result_bits);
  } else if (architecture.major == 11) {
    a = b = gfx11_factor(shape.depth);
    result = gfx11_result(wave_size, result_bits);
  } else {
    a = gfx12_operand(wave_size, a_lines, a_bits);
    b = gfx12_operand(wave_size, shape.depth, b_bits);
    result = gfx12_operand(wave_size, shape.side, result_bits);
  }
}

}  // namespace aqlprof::sim::execute
