// Operands that have one value for the whole wave.
#pragma once

#include <cstdint>

#include "simulator/execute/instruction_set.h"

namespace aqlprof::sim::execute {

// How an operand holds its value. kMask has a bit for each lane; kHalfBits is a half that is not converted.
enum class Format : uint8_t { kU16, kI16, kF16, kHalfBits, kBf16, kU32, kI32, kF32, kU64, kI64, kF64, kMask };

inline uint32_t width_of(Format format) {
  return format < Format::kU32 ? 16 : format < Format::kU64 ? 32 : 64;
}

template <typename T>
constexpr Format format_of() {
  using enum Format;
  if (std::is_same_v<T, bool>) return kMask;
  if (std::is_floating_point_v<T>) return sizeof(T) == 8 ? kF64 : kF32;
  if (std::is_signed_v<T>) return sizeof(T) == 8 ? kI64 : kI32;
  return sizeof(T) == 8 ? kU64 : kU32;
}

isa::Operand constant_operand(int64_t value);
isa::Operand register_operand(uint16_t first, uint16_t count);

// A scalar register or a constant. `off` and `null` are 0.
class ScalarSource {
 public:
  ScalarSource() = default;
  ScalarSource(Decoding& decoding, const isa::Operand& operand, Format format = Format::kU32);

  uint64_t read(const Wave& wave) const {
    if (from_ == From::kRegister) return wave.scalars[first_];
    if (from_ == From::kConstant) return constant_;
    if (from_ == From::kPair) return wave.pair(first_);
    return from_ == From::kScc ? wave.scc : wave.mask(first_) == 0;
  }

 private:
  enum class From : uint8_t { kConstant, kRegister, kPair, kScc, kMaskIsZero };

  void take_name(const std::string& name);

  From from_ = From::kConstant;
  uint16_t first_ = 0;
  uint64_t constant_ = 0;
};

// By default it is `null`.
class ScalarTarget {
 public:
  ScalarTarget() = default;
  ScalarTarget(Decoding& decoding, const isa::Operand& operand, Format format = Format::kU32);

  void write(Wave& wave, uint64_t value) const {
    wave.scalars[first_] = static_cast<uint32_t>(value);
    if (is_pair_) wave.scalars[first_ + 1] = value >> 32;
  }

 private:
  uint16_t first_ = Wave::kDiscarded;
  bool is_pair_ = false;
};

}  // namespace aqlprof::sim::execute
