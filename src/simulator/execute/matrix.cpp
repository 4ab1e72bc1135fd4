// The matrix instructions of every generation: D = A B + C, over all lanes, whichever are active.
#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>
#include <stdexcept>

#include "simulator/execute/instruction_set.h"
#include "simulator/execute/matrix_layout.h"
#include "simulator/execute/numbers.h"
#include "simulator/execute/packed_numbers.h"
#include "simulator/execute/scalar_operands.h"

namespace aqlprof::sim::execute {
namespace {

// By position in the registers, and lane.
using MatrixValues = std::array<Lanes<double>, 32>;

const double* start_of(const MatrixValues& values, Line line) {
  return &values[line.position][line.first_lane];
}
double* start_of(MatrixValues& values, Line line) { return &values[line.position][line.first_lane]; }

// What a name such as v_mfma_f32_32x32x4_2b_f16, v_mfma_f32_32x32x4f16 or v_wmma_f32_16x16x16_fp8_bf8 says.
struct MatrixName {
  explicit MatrixName(const Decoding& decoding);

  MatrixShape shape{};
  bool scaled = false;
  std::string a;
  std::string b;
  std::string result;
};

MatrixName::MatrixName(const Decoding& decoding) {
  std::vector<std::string> words = mnemonic_words(decoding.syntax);
  scaled = std::erase(words, "scale") != 0;
  std::erase_if(words, [](const std::string& word) { return word == "1k" || word.ends_with('b'); });
  int length = 0;
  if (words.size() < 4 ||
      std::sscanf(words[3].c_str(), "%u%*[x]%*ux%u%n", &shape.side, &shape.depth, &length) != 2) {
    throw std::invalid_argument("its name has no shape");
  }
  result = words[2];
  a = words.size() > 4 ? words[4] : words[3].substr(length);
  b = words.size() > 5 ? words[5] : a;
  if (a == "f8f6f4") {
    const std::array<const char*, 8> types{"fp8", "bf8", "fp6", "bf6", "fp4", "5", "6", "7"};
    a = types.at(decoding.syntax.number("cbsz").value_or(0));
    b = types.at(decoding.syntax.number("blgp").value_or(0));
  }
  shape.sparse = words[1].starts_with('s');
  // As many blocks as fill the result's registers.
  const uint32_t elements = decoding.operand(0).count * 64 / (result == "f64" ? 2 : 1);
  shape.blocks = decoding.architecture.major == 9 ? elements / (shape.side * shape.side) : 1;
}

struct MatrixOperand {
  // The flags of the modifiers that `source` picks are its own.
  MatrixOperand(Decoding& decoding, size_t position, const std::string& type_name, size_t source);

  void read(Wave& wave, MatrixValues& values) const;

  NumberType type;
  uint16_t first = 0;
  uint32_t positions = 0;
  std::optional<double> constant;
  std::array<bool, 2> negated{};  // at even and at odd positions
  bool absolute = false;
  bool truncated = false;  // to the fraction of a half
  double least = 0;        // anything smaller counts as zero
};

MatrixOperand::MatrixOperand(Decoding& decoding, size_t position, const std::string& type_name, size_t source)
    : type(NumberType::named(type_name, decoding.architecture)), truncated(type_name == "xf32") {
  const bool is_addend = source == 2;
  const bool low = is_set(decoding.syntax, "neg_lo", source) || is_set(decoding.syntax, "neg", source);
  const bool high = is_set(decoding.syntax, "neg_hi", source);
  if (!type.is_integer()) {
    negated = {low, is_addend || type.bits > 16 ? low : high};
    absolute = is_addend && high;
  } else if (low) {
    type.kind = NumberType::Kind::kSigned;
  }
  if (decoding.architecture.cdna == 2 && type.bits == 16) least = type.value_of(1 << type.fraction_bits);

  const isa::Operand& operand = decoding.operand(position);
  if (is_addend && !operand.is_vector()) {
    const auto kind = operand.kind;
    if (kind != isa::Operand::Kind::kReal && kind != isa::Operand::Kind::kInteger) {
      throw std::invalid_argument("a matrix is in no vector register");
    }
    const uint64_t code =
        type.is_integer() ? to_bits(static_cast<float>(operand.real)) : type.code_of(operand.real);
    constant = type.value_of(kind == isa::Operand::Kind::kReal ? code : operand.integer);
  } else {
    first = decoding.vector_source(position);
  }
  positions = decoding.operand(constant ? 0 : position).count * 32 / type.bits;
  if (positions > MatrixValues().size()) throw std::invalid_argument("a matrix has too many registers");
}

AQLPROF_VECTORISED void MatrixOperand::read(Wave& wave, MatrixValues& values) const {
  for (uint32_t position = 0; position < positions; ++position) {
    Lanes<double>& row = values[position];
    const auto change = [&](auto changed) {
      for_lanes(wave.size, [&](size_t lane) { row[lane] = changed(row[lane]); });
    };
    if (constant) {
      row.fill(*constant);
    } else {
      unpack(&wave.row(first), wave.size, position, type, row);
    }
    if (truncated) change([](double x) { return from_bits<double>(to_bits(x) & ~low_bits<uint64_t>(42)); });
    if (least != 0) change([least = least](double x) { return std::abs(x) < least ? x * 0 : x; });
    if (absolute) change([](double x) { return std::abs(x); });
    if (negated[position % 2]) change([](double x) { return -x; });
  }
}

// A power of two for each 32 elements along k, in one byte of a register.
struct MatrixScale {
  MatrixScale(Decoding& decoding, size_t source)
      : shift(8 * is_set(decoding.syntax, "op_sel", source) +
              16 * is_set(decoding.syntax, "op_sel_hi", source)) {
    if (decoding.operand(4 + source).is_vector()) {
      vector = decoding.vector_source(4 + source);
    } else {
      constant = ScalarSource(decoding, decoding.operand(4 + source), Format::kF32);
    }
  }

  void apply(Wave& wave, const std::vector<Line>& lines, uint32_t side, MatrixValues& values) const {
    Lanes<double> scales;
    for (uint32_t lane = 0; lane < wave.size; ++lane) {
      scales[lane] = scale_of((vector ? wave.row(*vector)[lane] >> shift : constant.read(wave) >> 23) & 0xff);
    }
    for (size_t k = 0; k < lines.size(); ++k) {
      for (size_t index = 0; index < side; ++index)
        start_of(values, lines[k])[index] *= scales[k / 32 * side + index];
    }
  }

  uint32_t shift;
  std::optional<uint16_t> vector;
  ScalarSource constant;
};

class MatrixProduct {
 public:
  MatrixProduct(Decoding& decoding, const MatrixName& name);

  void operator()(Wave& wave) const;

 private:
  void take_lane_patterns(const Decoding& decoding);
  template <typename Sum>
  void multiply(Wave& wave, const MatrixValues& a, const MatrixValues& b, MatrixValues& sums) const;

  MatrixShape shape_;
  MatrixOperand a_;
  MatrixOperand b_;
  MatrixOperand c_;
  uint16_t target_;
  MatrixLayout layout_;
  bool clamped_;
  std::vector<MatrixScale> scales_;
  // Of a sparse A: the register with two bits for each of its elements, and the first of those in use.
  uint16_t indices_ = 0;
  uint32_t first_index_ = 0;
  // For each lane of B, the one that is read in its place.
  std::vector<uint8_t> b_lanes_;
  // gfx11 has 16-bit results in one half of each register.
  uint32_t first_result_ = 0;
  uint32_t result_step_ = 1;
};

MatrixProduct::MatrixProduct(Decoding& decoding, const MatrixName& name)
    : shape_(name.shape),
      a_(decoding, 1, name.a, 0),
      b_(decoding, 2, name.b, 1),
      c_(decoding, shape_.sparse ? 0 : 3, name.result, 2),
      target_(decoding.vector_target(0)),
      layout_(decoding.architecture, decoding.wave_size, shape_, a_.type.bits, b_.type.bits, c_.type.bits),
      clamped_(decoding.syntax.has("clamp") && c_.type.is_integer()) {
  const isa::Syntax& syntax = decoding.syntax;
  if (name.scaled) scales_ = {{decoding, 0}, {decoding, 1}};
  if (shape_.sparse) {
    indices_ = decoding.vector_source(3);
    const int64_t set =
        syntax.has("cbsz") ? 0 : syntax.number("abid").value_or(syntax.number("index_key").value_or(0));
    first_index_ = set * a_.positions % 16;
  } else if (!syntax.mnemonic.ends_with("f8f6f4") && c_.type.bits != 64) {
    take_lane_patterns(decoding);
  }
  if (decoding.architecture.major == 11 && c_.type.bits == 16) {
    first_result_ = is_set(decoding.syntax, "op_sel", 2) ? 1 : 0;
    result_step_ = 2;
    for (Line& line : layout_.result) line.position += first_result_;
  }
}

void MatrixProduct::take_lane_patterns(const Decoding& decoding) {
  // Each 2^cbsz blocks share the A of one of them.
  const uint32_t sharing = std::min(1U << decoding.syntax.number("cbsz").value_or(0), shape_.blocks);
  const uint32_t chosen = decoding.syntax.number("abid").value_or(0) % sharing;
  for (uint32_t block = 0; block < shape_.blocks; ++block) {
    const uint32_t source = block - block % sharing + chosen;
    for (uint32_t k = 0; k < shape_.depth; ++k)
      layout_.a[block * shape_.depth + k] = layout_.a[source * shape_.depth + k];
  }

  // For each 16 lanes, the 16 that they read.
  static constexpr uint8_t kPatterns[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                              {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
  if (const auto pattern = decoding.syntax.number("blgp")) {
    for (uint32_t lane = 0; lane < 64; ++lane)
      b_lanes_.push_back(kPatterns[*pattern % 8][lane / 16] * 16 + lane % 16);
  }
}

template <typename Sum>
AQLPROF_VECTORISED void MatrixProduct::multiply(Wave& wave, const MatrixValues& a, const MatrixValues& b,
                                                MatrixValues& sums) const {
  const size_t side = shape_.side;
  const size_t a_lines = layout_.a.size() / shape_.blocks;
  for (size_t block = 0; block < shape_.blocks; ++block) {
    for (size_t k = 0; k < a_lines; ++k) {
      const Line column = layout_.a[block * a_lines + k];
      for (size_t row = 0; row < side; ++row) {
        size_t b_line = block * a_lines + k;
        if (shape_.sparse) {
          b_line =
              k / 2 * 4 +
              (wave.row(indices_)[column.first_lane + row] >> 2 * (first_index_ + column.position) % 32 & 3);
        }
        const auto factor = static_cast<Sum>(start_of(a, column)[row]);
        const double* __restrict others = start_of(b, layout_.b[b_line]);
        double* __restrict sum = start_of(sums, layout_.result[block * side + row]);
        for (size_t four = 0; four < side; four += 4) {
          for (size_t j = 0; j < 4; ++j) {
            sum[four + j] =
                std::fma(factor, static_cast<Sum>(others[four + j]), static_cast<Sum>(sum[four + j]));
          }
        }
      }
    }
  }
}

void MatrixProduct::operator()(Wave& wave) const {
  MatrixValues a, b, sums;
  a_.read(wave, a);
  b_.read(wave, b);
  c_.read(wave, sums);
  if (!scales_.empty()) {
    scales_[0].apply(wave, layout_.a, shape_.side, a);
    scales_[1].apply(wave, layout_.b, shape_.side, b);
  }
  for (uint32_t position = 0; !b_lanes_.empty() && position < b_.positions; ++position) {
    const Lanes<double> before = b[position];
    for (size_t lane = 0; lane < b_lanes_.size(); ++lane) b[position][lane] = before[b_lanes_[lane]];
  }

  // Floats are a chain of fused multiply-adds. Narrower factors have a wider sum, which is rounded once.
  if (a_.type.bits == 32) {
    multiply<float>(wave, a, b, sums);
  } else {
    multiply<double>(wave, a, b, sums);
  }

  for (uint32_t position = first_result_; position < c_.positions; position += result_step_) {
    for (uint32_t lane = 0; clamped_ && lane < wave.size; ++lane) {
      sums[position][lane] = saturated<int32_t>(sums[position][lane]);
    }
    pack(&wave.row(target_), wave.size, position, c_.type, sums[position]);
  }
}

}  // namespace

void define_matrix(InstructionSet& set) {
  set.define("v_mfma_* v_smfmac_* v_wmma_* v_swmmac_*",
             [](Decoding& decoding) -> Action { return MatrixProduct(decoding, MatrixName(decoding)); });
}

}  // namespace aqlprof::sim::execute
