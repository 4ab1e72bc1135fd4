// Conversions between integers, halves, floats and doubles.
#include <fmt/core.h>

#include "simulator/execute/vector_alu.h"

namespace aqlprof::sim::execute {
namespace {

template <typename To, typename From>
VectorForm cast() {
  return lanewise([](From a) { return static_cast<To>(a); });
}

template <typename To, typename From>
VectorForm truncation() {
  return lanewise([](From a) { return static_cast<std::common_type_t<To, int>>(saturated<To>(a)); });
}

// From -1 or 0 up to 1, over all values of T.
template <typename T>
uint32_t normalised(float value) {
  const double most = std::numeric_limits<T>::max();
  return saturated<T>(std::nearbyint(std::max(value * most, -most)));
}

uint32_t half_toward_zero(float value) {
  const uint32_t nearest = to_half(value);
  return std::abs(from_half(nearest)) > std::abs(value) ? nearest - 1 : nearest;
}

template <typename T>
uint32_t byte_pair(int32_t low, int32_t high) {
  return (saturated<T>(low) & 0xff) | (saturated<T>(high) & 0xff) << 8;
}

uint32_t with_byte(float value, uint32_t place, uint32_t word) {
  const uint32_t shift = place % 4 * 8;
  return (word & ~(0xffU << shift)) | uint32_t{saturated<uint8_t>(std::nearbyint(value))} << shift;
}

void define_single_conversions(InstructionSet& set) {
  using enum Format;
  const auto same = cast<float, float>();
  set.define("v_cvt_f32_f16 s_cvt_f32_f16", same.as({kF32, kF16}));
  set.define("v_cvt_f16_f32 s_cvt_f16_f32", same.as({kF16, kF32}));
  set.define("v_cvt_f32_bf16", same.as({kF32, kBf16}));
  set.define("s_cvt_hi_f32_f16", lanewise([](uint32_t a) { return from_half(a >> 16); }));
  set.define("v_cvt_f32_f64", cast<float, double>());
  set.define("v_cvt_f64_f32", cast<double, float>());

  set.define("v_cvt_f32_i32 s_cvt_f32_i32", cast<float, int32_t>());
  set.define("v_cvt_f32_u32 s_cvt_f32_u32", cast<float, uint32_t>());
  set.define("v_cvt_f64_i32", cast<double, int32_t>());
  set.define("v_cvt_f64_u32", cast<double, uint32_t>());
  set.define("v_cvt_f16_i16", cast<float, int32_t>().as({kF16, kI16}));
  set.define("v_cvt_f16_u16", cast<float, int32_t>().as({kF16, kU16}));
  set.define("v_cvt_i32_i16", cast<uint32_t, uint32_t>().as({kI32, kI16}));
  set.define("v_cvt_u32_u16", cast<uint32_t, uint32_t>().as({kU32, kU16}));
  const auto byte =
      lanewise([](uint32_t a, uint32_t shift) { return static_cast<float>(a >> shift & 0xff); });
  for (int64_t i = 0; i < 4; ++i)
    set.define(fmt::format("v_cvt_f32_ubyte{}", i), byte.with(constant_operand(8 * i)));
  set.define("v_cvt_off_f32_i4",
             lanewise([](int32_t a) { return static_cast<float>(bit_field(a, 0, 4)) / 16; }));

  set.define("v_cvt_i32_f32 s_cvt_i32_f32", truncation<int32_t, float>());
  set.define("v_cvt_u32_f32 s_cvt_u32_f32", truncation<uint32_t, float>());
  set.define("v_cvt_i32_f64", truncation<int32_t, double>());
  set.define("v_cvt_u32_f64", truncation<uint32_t, double>());
  set.define("v_cvt_i16_f16", truncation<int16_t, float>().as({kI16, kF16}));
  set.define("v_cvt_u16_f16", truncation<uint16_t, float>().as({kU16, kF16}));
  set.define("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32",
             lanewise([](float a) { return saturated<int32_t>(std::floor(a)); }));
  set.define("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32",
             lanewise([](float a) { return saturated<int32_t>(std::floor(a + 0.5)); }));
  set.define("v_cvt_norm_i16_f16", lanewise([](float a) { return normalised<int16_t>(a); }).as({kI16, kF16}));
  set.define("v_cvt_norm_u16_f16",
             lanewise([](float a) { return normalised<uint16_t>(a); }).as({kU16, kF16}));
}

template <typename T>
void define_pairs_of(InstructionSet& set, char kind) {
  using enum Format;
  using Whole = std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>;
  const auto norm = lanewise([](float a, float b) { return pair_of(normalised<T>(a), normalised<T>(b)); });
  set.define(fmt::format("v_cvt_pknorm_{0}16_f32 v_cvt_pk_norm_{0}16_f32", kind), norm);
  set.define(fmt::format("v_cvt_pknorm_{0}16_f16 v_cvt_pk_norm_{0}16_f16", kind),
             norm.as({kU32, kF16, kF16}));
  set.define(fmt::format("v_cvt_pk_{}16_f32", kind),
             lanewise([](float a, float b) { return pair_of(saturated<T>(a), saturated<T>(b)); }));
  set.define(fmt::format("v_cvt_pk_{0}16_{0}32", kind),
             lanewise([](Whole a, Whole b) { return pair_of(saturated<T>(a), saturated<T>(b)); }));
}

void define_packing(InstructionSet& set) {
  using enum Format;
  define_pairs_of<int16_t>(set, 'i');
  define_pairs_of<uint16_t>(set, 'u');
  set.define("v_pack_b32_f16",
             lanewise([](uint32_t a, uint32_t b) { return pair_of(a, b); }).as({kU32, kHalfBits, kHalfBits}));
  set.define("v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32 s_cvt_pk_rtz_f16_f32",
             lanewise([](float a, float b) { return pair_of(half_toward_zero(a), half_toward_zero(b)); }));
  set.define("v_cvt_pk_f16_f32", lanewise([](float a, float b) { return pair_of(to_half(a), to_half(b)); }));
  set.define("v_cvt_pk_bf16_f32",
             lanewise([](float a, float b) { return pair_of(to_bfloat(a), to_bfloat(b)); }));

  const auto into_byte = lanewise([](float a, uint32_t b, uint32_t c) { return with_byte(a, b, c); });
  set.define("v_cvt_pk_u8_f32", into_byte);
  set.define("v_cvt_pkaccum_u8_f32", into_byte.accumulating());
  set.define("v_sat_pk_u8_i16",
             lanewise([](int32_t a) { return byte_pair<uint8_t>(bit_field(a, 0, 16), a >> 16); }).as({kU16}));
  set.define("v_ashr_pk_i8_i32", lanewise([](int32_t a, int32_t b, uint32_t c) {
                                   return byte_pair<int8_t>(a >> c % 32, b >> c % 32);
                                 }).as({kU16}));
  set.define("v_ashr_pk_u8_i32", lanewise([](int32_t a, int32_t b, uint32_t c) {
                                   return byte_pair<uint8_t>(a >> c % 32, b >> c % 32);
                                 }).as({kU16}));
}

}  // namespace

void define_vector_convert(InstructionSet& set) {
  define_single_conversions(set);
  define_packing(set);
}

}  // namespace aqlprof::sim::execute
