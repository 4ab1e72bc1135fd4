// Numbers of 4 to 64 bits that lie end to end in a lane's registers, as matrix instructions, dot products and
// the conversions of narrow formats take them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simulator/execute/vector_operands.h"

namespace aqlprof::sim::execute {

struct NumberType {
  enum class Kind : uint8_t {
    kUnsigned,
    kSigned,
    kIeee,
    kTopIsNan,        // and there is no infinity
    kMinusZeroIsNan,  // likewise, and the bias is one higher
    kFinite,
  };

  // By its name in a mnemonic, such as "bf16". "iu8" is unsigned. Throws std::invalid_argument.
  static NumberType named(std::string_view name, const Architecture& architecture);

  bool is_integer() const { return kind <= Kind::kSigned; }
  // A double holds every value exactly.
  double value_of(uint64_t code) const;
  // Integers wrap. Reals round to nearest even, or else up with the chance `random` / 2^32 added; past the
  // greatest they become infinite or NaN, unless they saturate.
  uint64_t code_of(double value, bool saturate = false, std::optional<uint32_t> random = {}) const;

  Kind kind;
  uint32_t bits;
  uint32_t fraction_bits = 0;
};

// The power of two that a scale's eight bits stand for.
double scale_of(uint32_t exponent);

// The number at `position` in these registers, for every lane.
void unpack(const Row* rows, uint32_t wave_size, uint32_t position, const NumberType& type,
            Lanes<double>& values);
// These set it, and keep the rest of its registers.
void pack(Row* rows, uint32_t wave_size, uint32_t position, const NumberType& type,
          const Lanes<double>& values);
void put_code(Row* rows, uint32_t lane, uint32_t position, uint32_t bits, uint64_t code);
uint64_t code_at(const Row* rows, uint32_t lane, uint32_t position, uint32_t bits);

// The words of a mnemonic, between its underscores.
std::vector<std::string> mnemonic_words(const isa::Syntax& syntax);
// An entry of a modifier such as op_sel or neg_lo.
bool is_set(const isa::Syntax& syntax, std::string_view list, size_t index, bool if_absent = false);

// An operand of such numbers, in one register of any kind or in several vector registers.
class PackedSource {
 public:
  // `source` counts the instruction's sources, from 0.
  PackedSource(Decoding& decoding, uint32_t source, const NumberType& type);

  // The result may be in `room`.
  const Row* read(Wave& wave, const LaneShift* shift, Values& room) const;
  void take(const Row* rows, uint32_t wave_size, uint32_t position, Lanes<double>& values) const;

 private:
  NumberType type_;
  bool negated_;
  bool absolute_;
  std::optional<VectorSource> word_;
  uint16_t first_ = 0;
};

}  // namespace aqlprof::sim::execute
