#include "simulator/execute/scalar_operands.h"

#include <stdexcept>

#include "simulator/execute/numbers.h"

namespace aqlprof::sim::execute {
namespace {

bool takes_pair(Format format, const Decoding& decoding) {
  return format == Format::kMask ? decoding.wave_size == 64 : width_of(format) == 64;
}

uint64_t real_constant(double value, Format format) {
  if (format == Format::kF16 || format == Format::kHalfBits) return to_half(value);
  if (format == Format::kBf16) return to_bits(static_cast<float>(value)) >> 16;
  return width_of(format) == 64 ? to_bits(value) : to_bits(static_cast<float>(value));
}

// A literal has 32 bits.
uint64_t literal_constant(int64_t value, Format format) {
  const auto word = static_cast<uint32_t>(value);
  if (format == Format::kF64) return uint64_t{word} << 32;
  return format == Format::kI64 ? static_cast<uint64_t>(static_cast<int32_t>(word)) : word;
}

}  // namespace

isa::Operand constant_operand(int64_t value) {
  return {.kind = isa::Operand::Kind::kInteger, .integer = value};
}

isa::Operand register_operand(uint16_t first, uint16_t count) {
  return {.kind = isa::Operand::Kind::kRegisters, .first = first, .count = count};
}

ScalarSource::ScalarSource(Decoding& decoding, const isa::Operand& operand, Format format) {
  using enum isa::Operand::Kind;
  if (operand.is_vector()) throw std::invalid_argument("a scalar source is a vector register");
  const bool is_pair = takes_pair(format, decoding);
  decoding.note_read(operand);
  if (operand.kind == kRegisters) {
    from_ = is_pair ? From::kPair : From::kRegister;
    first_ = operand.first;
  } else if (operand.kind == kName) {
    take_name(operand.name);
  } else {
    constant_ = operand.kind == kReal      ? real_constant(operand.real, format)
                : operand.kind == kLiteral ? literal_constant(operand.integer, format)
                                           : operand.integer;
  }
  if (!is_pair) constant_ &= UINT32_MAX;
}

void ScalarSource::take_name(const std::string& name) {
  if (name == "src_scc") {
    from_ = From::kScc;
  } else if (name == "src_vccz" || name == "src_execz") {
    from_ = From::kMaskIsZero;
    first_ = name == "src_vccz" ? isa::kVcc : isa::kExec;
  } else if (name.starts_with("src_shared_") || name.starts_with("src_private_")) {
    constant_ = name.starts_with("src_shared_") ? kLdsAperture : kScratchAperture;
    if (name.ends_with("limit")) constant_ |= UINT32_MAX;
  } else if (name != "off" && name != "null") {
    throw std::invalid_argument(name + " is for graphics");
  }
}

ScalarTarget::ScalarTarget(Decoding& decoding, const isa::Operand& operand, Format format)
    : is_pair_(takes_pair(format, decoding)) {
  if (operand.name == "null") return;
  if (operand.kind != isa::Operand::Kind::kRegisters || operand.is_vector()) {
    throw std::invalid_argument("a destination is no scalar register");
  }
  decoding.note_write(operand);
  first_ = operand.first;
}

}  // namespace aqlprof::sim::execute
