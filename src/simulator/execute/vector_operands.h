// Operands that have a value for each lane, with all that an encoding can do to them on the way.
#pragma once

#include <cstdint>
#include <optional>

#include "simulator/execute/scalar_operands.h"

namespace aqlprof::sim::execute {

// What an operand holds, and whether it is computed with in 64 bits or in 32. A 16-bit integer is extended,
// and a 16-bit real becomes a double or a float.
struct Type {
  Format format = Format::kU32;
  bool wide = false;
};

// Values as they are computed with.
struct Values {
  Row narrow;
  Lanes<uint64_t> wide;
};

// Which lane each lane reads the first source from: the data-parallel primitives (DPP).
class LaneShift {
 public:
  // Empty if the instruction has none.
  static std::optional<LaneShift> of(const Decoding& decoding);

  // Of the active lanes, those that get a result.
  uint64_t writers(const Wave& wave) const;
  void apply(const Wave& wave, const Row& from, Row& to) const;

 private:
  uint64_t having_source(const Wave& wave) const;

  std::array<uint8_t, kMostLanes> sources_{};  // kMostLanes where there is none
  uint64_t enabled_ = ~uint64_t{0};
  bool absent_is_zero_ = false;
  bool reads_inactive_ = false;
};

// Some bits of a register.
struct Field {
  uint8_t offset = 0;
  uint8_t width = 32;
};

class VectorSource {
 public:
  // `position` counts the sources, from 0. The name "lane" stands for each lane's number.
  VectorSource(Decoding& decoding, const isa::Operand& operand, uint32_t position, Type type);

  // An array of uint64_t if the type is wide, else of uint32_t. It may be in `room`.
  const void* read(Wave& wave, const LaneShift* shift, Values& room) const;

 private:
  enum class From : uint8_t { kVector, kScalar, kLaneNumber };

  const Row& word(Wave& wave, const LaneShift* shift, uint32_t which, Row& room) const;
  const void* read_long(Wave& wave, const LaneShift* shift, Values& room) const;
  const void* convert(const Wave& wave, const Row& bits, Values& room) const;

  From from_ = From::kScalar;
  uint16_t vector_ = 0;
  uint8_t position_;
  ScalarSource scalar_;
  Type type_;
  Field field_;
  // The sign-extended field keeps these bits, and then has these flipped.
  uint64_t kept_;
  uint64_t flipped_ = 0;
  bool as_stored_;
};

// A vector register, or else a scalar one, which gets a mask or the first lane's value.
class VectorTarget {
 public:
  VectorTarget(Decoding& decoding, const isa::Operand& operand, Type type, uint32_t sources);

  // May change `values`.
  void write(Wave& wave, Values& values, uint64_t lanes) const;

 private:
  enum class Rest : uint8_t { kZeros, kSign, kKept };

  void finish(const Wave& wave, Values& values) const;
  void place(const Wave& wave, const Row& old, Row& bits) const;

  uint16_t vector_ = 0;  // 0 for a scalar one
  ScalarTarget scalar_;
  Type type_;
  Field field_;
  Rest rest_ = Rest::kZeros;  // what becomes of the bits outside the field
  bool clamps_;
  float scale_;
};

}  // namespace aqlprof::sim::execute
