#include "simulator/execute/vector_operands.h"

#include <stdexcept>

#include "simulator/execute/numbers.h"

namespace aqlprof::sim::execute {
namespace {

// MODE has a bit for sources and one for results, which say that denormals are kept.
bool flushes(const Wave& wave, Format format, bool result) {
  const bool is_real = format == Format::kF32 || format == Format::kF64 || format == Format::kF16;
  return is_real && (wave.mode >> ((format == Format::kF32 ? 4 : 6) + (result ? 1 : 0)) & 1) == 0;
}

template <typename T>
void flush_all(uint32_t wave_size, const Lanes<T>& from, Lanes<T>& to, Format format) {
  const T sign = T{1} << (width_of(format) - 1);
  const auto exponent = static_cast<T>(format == Format::kF16   ? 0x7c00
                                       : format == Format::kF32 ? 0x7f800000
                                                                : 0x7ffULL << 52);
  for_lanes(wave_size,
            [&](size_t lane) { to[lane] = from[lane] & ((from[lane] & exponent) == 0 ? sign : ~T{0}); });
}

// Sub-dword addressing (SDWA) names a field, and so do op_sel and the halves of a register.
Field field_of(const isa::Syntax& syntax, const isa::Operand& operand, const std::string& selector,
               Format format) {
  if (const isa::Modifier* sdwa = syntax.find(selector); sdwa != nullptr && sdwa->value != "DWORD") {
    const uint8_t width = sdwa->value.starts_with("BYTE") ? 8 : 16;
    return {static_cast<uint8_t>((sdwa->value.back() - '0') * width % 32), width};
  }
  if (operand.half == isa::Operand::Half::kHigh) return {16, 16};
  return {0, static_cast<uint8_t>(width_of(format) == 16 ? 16 : 32)};
}

isa::Operand with_op_sel(const isa::Syntax& syntax, isa::Operand operand, size_t position, Format format) {
  const std::vector<int64_t> op_sel = syntax.numbers("op_sel");
  if (width_of(format) == 16 && position < op_sel.size() && op_sel[position] != 0) {
    operand.half = isa::Operand::Half::kHigh;
  }
  return operand;
}

// gfx9 clears the upper half with the 16-bit instructions that it has from gfx8, and keeps it with its own.
bool clears_upper_half(const Decoding& decoding, uint32_t sources) {
  const std::string& name = decoding.syntax.mnemonic;
  if (decoding.architecture.major > 9 || name == "v_add_i16" || name == "v_sub_i16") return false;
  return sources < 3 || name.find("legacy") != std::string::npos;
}

template <typename T>
void scale_and_clamp(uint32_t wave_size, Lanes<BitsOf<T>>& bits, T scale, bool clamps) {
  for_lanes(wave_size, [&](size_t lane) {
    const T value = from_bits<T>(bits[lane]) * scale;
    bits[lane] = to_bits(!clamps ? value : value > 0 ? std::min(value, T{1}) : T{0});
  });
}

}  // namespace

VectorSource::VectorSource(Decoding& decoding, const isa::Operand& operand, uint32_t position, Type type)
    : position_(std::min(position, 2U)),
      type_(type),
      field_(field_of(decoding.syntax, with_op_sel(decoding.syntax, operand, position, type.format),
                      "src" + std::to_string(position) + "_sel", type.format)) {
  if (operand.is_vector() && type.format != Format::kMask) {
    from_ = From::kVector;
    vector_ = operand.first;
    decoding.note_read(operand);
  } else if (operand.name == "lane") {
    from_ = From::kLaneNumber;
  } else {
    scalar_ = {decoding, operand, type.format};
  }
  const uint32_t width = width_of(type.format);
  const bool is_signed = operand.sign_extended || (type.format == Format::kI16 && field_.width == 16);
  kept_ = low_bits<uint64_t>(width == 64                   ? 64
                             : !is_signed                  ? field_.width
                             : type.format == Format::kI16 ? 32
                                                           : width);
  const uint64_t sign = uint64_t{1} << (width - 1);
  if (operand.absolute) kept_ &= ~sign;
  if (operand.negated) flipped_ = sign;
  as_stored_ = width == 32 && field_.width == 32 && !operand.absolute && !operand.negated;
}

const Row& VectorSource::word(Wave& wave, const LaneShift* shift, uint32_t which, Row& room) const {
  if (from_ == From::kVector) {
    const Row& row = wave.row(vector_ + which + wave.index_offsets[position_]);
    if (shift == nullptr) return row;
    shift->apply(wave, row, room);
  } else if (from_ == From::kScalar) {
    const auto value = static_cast<uint32_t>(scalar_.read(wave) >> 32 * which);
    for_lanes(wave.size, [&](size_t lane) { room[lane] = value; });
  } else {
    for_lanes(wave.size, [&](size_t lane) { room[lane] = lane; });
  }
  return room;
}

const void* VectorSource::read_long(Wave& wave, const LaneShift* shift, Values& room) const {
  Row upper_room;
  const Row& low = word(wave, shift, 0, room.narrow);
  const Row& high = word(wave, shift, 1, upper_room);
  for_lanes(wave.size, [&, kept = kept_, flipped = flipped_](size_t lane) {
    room.wide[lane] = ((low[lane] | uint64_t{high[lane]} << 32) & kept) ^ flipped;
  });
  if (flushes(wave, type_.format, false)) flush_all(wave.size, room.wide, room.wide, type_.format);
  return room.wide.data();
}

const void* VectorSource::convert(const Wave& wave, const Row& bits, Values& room) const {
  Row& row = room.narrow;
  const uint32_t up = 32 - field_.offset - field_.width;
  const uint32_t down = 32 - field_.width;
  for_lanes(wave.size, [&, kept = static_cast<uint32_t>(kept_),
                        flipped = static_cast<uint32_t>(flipped_)](size_t lane) {
    row[lane] = (static_cast<uint32_t>(static_cast<int32_t>(bits[lane] << up) >> down) & kept) ^ flipped;
  });
  if (flushes(wave, type_.format, false)) flush_all(wave.size, row, row, type_.format);
  if (type_.format == Format::kF16)
    for_lanes(wave.size, [&](size_t lane) { row[lane] = to_bits(from_half(row[lane])); });
  if (type_.format == Format::kBf16) for_lanes(wave.size, [&](size_t lane) { row[lane] <<= 16; });
  if (!type_.wide) return row.data();
  for_lanes(wave.size, [&](size_t lane) { room.wide[lane] = to_bits<double>(from_bits<float>(row[lane])); });
  return room.wide.data();
}

AQLPROF_VECTORISED const void* VectorSource::read(Wave& wave, const LaneShift* shift, Values& room) const {
  if (type_.format == Format::kMask) {
    spread_mask(scalar_.read(wave), room.narrow);
    return room.narrow.data();
  }
  if (width_of(type_.format) == 64) return read_long(wave, shift, room);
  const Row& bits = word(wave, shift, 0, room.narrow);
  return as_stored_ && !flushes(wave, type_.format, false) ? bits.data() : convert(wave, bits, room);
}

VectorTarget::VectorTarget(Decoding& decoding, const isa::Operand& operand, Type type, uint32_t sources)
    : type_(type),
      clamps_(decoding.syntax.has("clamp")),
      scale_(static_cast<float>(decoding.syntax.number("mul").value_or(1)) /
             static_cast<float>(decoding.syntax.number("div").value_or(1))) {
  const isa::Syntax& syntax = decoding.syntax;
  if (!operand.is_vector() || type.format == Format::kMask) {
    scalar_ = {decoding, operand, type.format};
    return;
  }
  vector_ = operand.first;
  decoding.note_write(operand);
  // The destination's bit of op_sel follows those of the sources.
  const size_t bits = syntax.numbers("op_sel").size();
  const isa::Operand half = with_op_sel(syntax, operand, bits - 1, type.format);
  field_ = field_of(syntax, half, "dst_sel", type.format);
  if (const isa::Modifier* unused = syntax.find("dst_unused")) {
    rest_ = unused->value == "UNUSED_PRESERVE" ? Rest::kKept
            : unused->value == "UNUSED_SEXT"   ? Rest::kSign
                                               : Rest::kZeros;
    if (syntax.find("dst_sel")->value == "DWORD") rest_ = Rest::kZeros;
  } else if (half.half != isa::Operand::Half::kWhole || !clears_upper_half(decoding, sources)) {
    rest_ = Rest::kKept;
  }
}

// Brings the values into the destination's format.
void VectorTarget::finish(const Wave& wave, Values& values) const {
  using enum Format;
  Row& row = values.narrow;
  const Format format = type_.format;
  if ((format == kF16 || format == kF32 || format == kF64) && (clamps_ || scale_ != 1)) {
    type_.wide ? scale_and_clamp<double>(wave.size, values.wide, scale_, clamps_)
               : scale_and_clamp<float>(wave.size, row, scale_, clamps_);
  }
  if (format == kF16) {
    if (!type_.wide)
      for_lanes(wave.size,
                [&](size_t lane) { values.wide[lane] = to_bits<double>(from_bits<float>(row[lane])); });
    for_lanes(wave.size, [&](size_t lane) { row[lane] = to_half(from_bits<double>(values.wide[lane])); });
  } else if (format == kU16 && clamps_) {
    for_lanes(wave.size, [&](size_t lane) { row[lane] = std::min(row[lane], 0xffffU); });
  } else if (format == kI16 && clamps_) {
    for_lanes(wave.size,
              [&](size_t lane) { row[lane] = std::clamp(static_cast<int32_t>(row[lane]), -0x8000, 0x7fff); });
  }
  if (!flushes(wave, format, true)) return;
  format == kF64 ? flush_all(wave.size, values.wide, values.wide, format)
                 : flush_all(wave.size, row, row, format);
}

void VectorTarget::place(const Wave& wave, const Row& old, Row& bits) const {
  const uint32_t up = 32 - field_.width;
  const uint32_t down = up - field_.offset;
  const uint32_t inside = low_bits<uint32_t>(field_.width) << field_.offset;
  const uint32_t from_new = rest_ == Rest::kSign ? ~0U : inside;
  const uint32_t from_old = rest_ == Rest::kKept ? ~inside : 0;
  for_lanes(wave.size, [&](size_t lane) {
    bits[lane] = (static_cast<uint32_t>(static_cast<int32_t>(bits[lane] << up) >> down) & from_new) |
                 (old[lane] & from_old);
  });
}

AQLPROF_VECTORISED void VectorTarget::write(Wave& wave, Values& values, uint64_t lanes) const {
  Row& row = values.narrow;
  if (type_.format == Format::kMask) return scalar_.write(wave, gather_mask(row, wave.size) & lanes);
  finish(wave, values);
  if (vector_ == 0) return scalar_.write(wave, row[0] & low_bits<uint32_t>(width_of(type_.format)));

  const uint32_t first = vector_ + wave.index_offsets[3];
  if (width_of(type_.format) == 64) {
    for_lanes(wave.size, [&](size_t lane) { row[lane] = values.wide[lane] >> 32; });
    blend(wave.row(first + 1), row, lanes);
    for_lanes(wave.size, [&](size_t lane) { row[lane] = static_cast<uint32_t>(values.wide[lane]); });
  } else if (field_.width != 32) {
    place(wave, wave.row(first), row);
  }
  blend(wave.row(first), row, lanes);
}

}  // namespace aqlprof::sim::execute
