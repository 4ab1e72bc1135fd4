#include "simulator/execute/packed_numbers.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/words.h"
#include "simulator/execute/numbers.h"

namespace aqlprof::sim::execute {
namespace {

using enum NumberType::Kind;

constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

constexpr std::pair<std::string_view, NumberType> kNumberTypes[] = {
    {"f64", {kIeee, 64, 52}}, {"f32", {kIeee, 32, 23}},   {"xf32", {kIeee, 32, 23}}, {"f16", {kIeee, 16, 10}},
    {"bf16", {kIeee, 16, 7}}, {"fp8", {kTopIsNan, 8, 3}}, {"bf8", {kIeee, 8, 2}},    {"fp6", {kFinite, 6, 3}},
    {"bf6", {kFinite, 6, 2}}, {"fp4", {kFinite, 4, 1}},   {"i32", {kSigned, 32}},    {"i16", {kSigned, 16}},
    {"i8", {kSigned, 8}},     {"i4", {kSigned, 4}},       {"u32", {kUnsigned, 32}},  {"u16", {kUnsigned, 16}},
    {"u8", {kUnsigned, 8}},   {"u4", {kUnsigned, 4}},     {"iu8", {kUnsigned, 8}},   {"iu4", {kUnsigned, 4}}};

double power_of_two(int64_t exponent) {
  return from_bits<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// The landmarks among a real type's codes.
struct Codes {
  explicit Codes(const NumberType& type)
      : sign(1U << (type.bits - 1)),
        one(1U << type.fraction_bits),
        bias(static_cast<int>(sign / one / 2) - (type.kind == kMinusZeroIsNan ? 0 : 1)),
        greatest(sign - 1 -
                 (type.kind == kIeee       ? one
                  : type.kind == kTopIsNan ? 1
                                           : 0)),
        nan(type.kind == kIeee             ? greatest + 1 + one / 2
            : type.kind == kMinusZeroIsNan ? sign
                                           : sign - 1) {}

  uint32_t sign;
  uint32_t one;  // in the exponent's field
  int bias;
  uint32_t greatest;
  uint32_t nan;  // where there is none, the greatest
};

}  // namespace

NumberType NumberType::named(std::string_view name, const Architecture& architecture) {
  for (auto [known, type] : kNumberTypes) {
    if (known != name) continue;
    // The third CDNA came before the Open Compute Project's formats.
    if (architecture.cdna == 3 && type.bits == 8 && !type.is_integer()) type.kind = kMinusZeroIsNan;
    return type;
  }
  throw std::invalid_argument("no kind of number is named " + std::string(name));
}

double NumberType::value_of(uint64_t code) const {
  if (bits == 64) return from_bits<double>(code);
  if (kind == kUnsigned) return bit_field(static_cast<uint32_t>(code), 0, bits);
  if (kind == kSigned) return bit_field(static_cast<int32_t>(code), 0, bits);
  const Codes codes(*this);
  const uint32_t size = code & (codes.sign - 1);
  const bool negative = (code & codes.sign) != 0;
  if (kind == kMinusZeroIsNan && negative && size == 0) return kNotANumber;
  const int exponent = std::max(static_cast<int>(size >> fraction_bits), 1);
  double value = (size - (exponent - 1) * codes.one) *
                 power_of_two(exponent - codes.bias - static_cast<int>(fraction_bits));
  if (size > codes.greatest) value = kind == kIeee && size == codes.greatest + 1 ? HUGE_VAL : kNotANumber;
  return negative ? -value : value;
}

uint64_t NumberType::code_of(double value, bool saturate, std::optional<uint32_t> random) const {
  if (bits == 64) return to_bits(value);
  if (is_integer()) return static_cast<int64_t>(value) & low_bits<uint64_t>(bits);
  const Codes codes(*this);
  const uint32_t sign = std::signbit(value) ? codes.sign : 0;
  const uint32_t beyond = kind == kIeee ? codes.greatest + 1 : codes.nan;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? codes.nan : beyond);

  const int exponent = std::max(std::ilogb(value), 1 - codes.bias);
  const double steps = std::abs(value) * power_of_two(static_cast<int>(fraction_bits) - exponent);
  const auto whole = static_cast<uint64_t>(steps);
  const double rest = steps - static_cast<double>(whole);
  const bool up = random ? rest >= 1 - *random * 0x1p-32 : rest > 0.5 || (rest == 0.5 && whole % 2 == 1);
  const uint64_t size = uint64_t{codes.one} * (exponent + codes.bias - 1) + whole + (up ? 1 : 0);
  if (size > codes.greatest) return sign | (saturate ? codes.greatest : beyond);
  return kind == kMinusZeroIsNan && size == 0 ? 0 : sign | size;
}

double scale_of(uint32_t exponent) {
  return exponent == 0xff ? kNotANumber : power_of_two(static_cast<int>(exponent) - 127);
}

uint64_t code_at(const Row* rows, uint32_t lane, uint32_t position, uint32_t bits) {
  const uint64_t low = rows[position * bits / 32][lane];
  const uint64_t high = rows[((position + 1) * bits - 1) / 32][lane];
  return (low | high << 32) >> position * bits % 32 & low_bits<uint64_t>(bits);
}

void put_code(Row* rows, uint32_t lane, uint32_t position, uint32_t bits, uint64_t code) {
  const uint32_t offset = position * bits % 32;
  const uint64_t kept = ~(low_bits<uint64_t>(bits) << offset);
  Row* row = rows + position * bits / 32;
  row[0][lane] = (row[0][lane] & kept) | code << offset;
  if (offset + bits > 32) row[1][lane] = (row[1][lane] & kept >> 32) | code << offset >> 32;
}

AQLPROF_VECTORISED void unpack(const Row* rows, uint32_t wave_size, uint32_t position, const NumberType& type,
                               Lanes<double>& values) {
  const auto each = [&, &row = rows[position * type.bits / 32],
                     offset = position * type.bits % 32](auto convert) {
    for_lanes(wave_size, [&](size_t lane) { values[lane] = convert(row[lane] >> offset); });
  };
  // The commonest types, in the host's vector instructions.
  if (type.fraction_bits == 23) return each([](uint32_t code) { return from_bits<float>(code); });
  if (type.fraction_bits == 10) return each([](uint32_t code) { return from_half(code); });
  if (type.fraction_bits == 7) return each([](uint32_t code) { return from_bfloat(code); });
  if (type.kind == kSigned) {
    return each(
        [spare = 32 - type.bits](uint32_t code) { return static_cast<int32_t>(code << spare) >> spare; });
  }
  for (uint32_t lane = 0; lane < wave_size; ++lane) {
    values[lane] = type.value_of(code_at(rows, lane, position, type.bits));
  }
}

AQLPROF_VECTORISED void pack(Row* rows, uint32_t wave_size, uint32_t position, const NumberType& type,
                             const Lanes<double>& values) {
  if (type.fraction_bits == 23) {
    Row& row = rows[position];
    return for_lanes(wave_size, [&](size_t lane) { row[lane] = to_bits(static_cast<float>(values[lane])); });
  }
  for (uint32_t lane = 0; lane < wave_size; ++lane) {
    put_code(rows, lane, position, type.bits, type.code_of(values[lane]));
  }
}

std::vector<std::string> mnemonic_words(const isa::Syntax& syntax) {
  std::string text = syntax.mnemonic;
  std::ranges::replace(text, '_', ' ');
  return split_words(text);
}

bool is_set(const isa::Syntax& syntax, std::string_view list, size_t index, bool if_absent) {
  const std::vector<int64_t> flags = syntax.numbers(list);
  return index < flags.size() ? flags[index] != 0 : if_absent;
}

PackedSource::PackedSource(Decoding& decoding, uint32_t source, const NumberType& type) : type_(type) {
  isa::Operand operand = decoding.operand(1 + source);
  negated_ = std::exchange(operand.negated, false);
  absolute_ = std::exchange(operand.absolute, false);
  if (operand.count > 1) {
    first_ = decoding.vector_source(1 + source);
    return;
  }
  if (operand.kind == isa::Operand::Kind::kReal && type.bits == 16 && !type.is_integer()) {
    operand = constant_operand(static_cast<int64_t>(type.code_of(operand.real)));
  }
  word_.emplace(decoding, operand, source, Type{});
}

const Row* PackedSource::read(Wave& wave, const LaneShift* shift, Values& room) const {
  return word_ ? static_cast<const Row*>(word_->read(wave, shift, room)) : &wave.row(first_);
}

void PackedSource::take(const Row* rows, uint32_t wave_size, uint32_t position, Lanes<double>& values) const {
  unpack(rows, wave_size, position, type_, values);
  if (absolute_) for_lanes(wave_size, [&](size_t lane) { values[lane] = std::abs(values[lane]); });
  if (negated_) for_lanes(wave_size, [&](size_t lane) { values[lane] = -values[lane]; });
}

}  // namespace aqlprof::sim::execute
