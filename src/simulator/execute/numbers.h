// The GPU's kinds of number, and arithmetic that C++ lacks.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace aqlprof::sim::execute {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
BitsOf<T> to_bits(T value) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<BitsOf<T>>(value);
  } else {
    return static_cast<BitsOf<T>>(value);
  }
}

template <typename T>
T from_bits(uint64_t bits) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  } else {
    return static_cast<T>(bits);
  }
}

template <std::unsigned_integral T>
constexpr T low_bits(uint32_t count) {
  return count >= sizeof(T) * 8 ? ~T{0} : (T{1} << count) - 1;
}

// `width` bits from `offset` on, sign-extended if T is signed.
template <std::integral T>
T bit_field(T value, uint32_t offset, uint32_t width) {
  constexpr uint32_t kBits = sizeof(T) * 8;
  if (width == 0) return 0;
  const uint32_t spare = kBits - std::min(width, kBits);
  return static_cast<T>(to_bits<T>(value >> offset) << spare) >> spare;
}

template <std::unsigned_integral T>
T reversed_bits(T value) {
  for (uint32_t width = sizeof(T) * 4; width != 0; width /= 2) {
    const T lower = ~T{0} / ((T{1} << width) + 1);
    value = (value >> width & lower) | (value & lower) << width;
  }
  return value;
}

// These three give all ones where there is no such bit.
template <std::unsigned_integral T>
uint32_t lowest_one(T value) {
  return value == 0 ? ~0U : std::countr_zero(value);
}
template <std::unsigned_integral T>
uint32_t zeros_above_one(T value) {
  return value == 0 ? ~0U : std::countl_zero(value);
}
template <std::signed_integral T>
uint32_t copies_of_sign(T value) {
  return zeros_above_one(to_bits<T>(value < 0 ? ~value : value));
}

// Toward zero. NaN gives 0.
template <std::integral To, typename From>
To saturated(From value) {
  using Limits = std::numeric_limits<To>;
  if (value >= static_cast<From>(Limits::max())) return Limits::max();
  if (value > static_cast<From>(Limits::min())) return static_cast<To>(value);
  return value <= static_cast<From>(Limits::min()) ? Limits::min() : 0;
}

// Of two reals, these prefer a number to a NaN, and put -0 below +0.
template <typename T>
T lesser(T a, T b) {
  if constexpr (std::floating_point<T>) {
    if (a == b) return from_bits<T>(to_bits(a) | to_bits(b));
    return a < b || std::isnan(b) ? a : b;
  } else {
    return std::min(a, b);
  }
}
template <typename T>
T greater(T a, T b) {
  if constexpr (std::floating_point<T>) {
    return -lesser(-a, -b);
  } else {
    return std::max(a, b);
  }
}

template <std::floating_point T>
T flushed(T value) {
  return std::abs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

inline float from_half(uint32_t bits) {
  const uint32_t size = (bits & 0x7fff) << 13;
  const uint32_t finite = to_bits(from_bits<float>(size) * 0x1p112F);
  return from_bits<float>((bits & 0x8000) << 16 | ((bits & 0x7c00) == 0x7c00 ? size | 0x7f800000 : finite));
}

// Rounds once, in the host's present direction.
inline uint32_t to_half(double value) {
  const uint32_t sign = to_bits(value) >> 48 & 0x8000;
  const double binade = from_bits<double>(to_bits(value) & 0x7ff0'0000'0000'0000);
  // Adding this leaves the sum no more bits of `value` than a half has.
  const double shifter = std::copysign(std::clamp(binade, 0x1p-14, 0x1p16) * 0x1p42, value);
  // The scaling overflows just where a half does.
  const double rounded = std::abs((value + shifter - shifter) * 0x1p1008) * 0x1p-1008;
  const auto size = static_cast<uint32_t>(rounded < 0x1p-14 ? to_bits(rounded + 0x1p28) & 0x3ff
                                                            : (to_bits(rounded) >> 42) - (1008 << 10));
  return sign | (std::isnan(value) ? 0x7e00 : std::min(size, 0x7c00U));
}

inline float from_bfloat(uint32_t bits) { return from_bits<float>(bits << 16); }

inline uint32_t to_bfloat(float value) {
  const uint32_t bits = to_bits(value);
  return std::isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

inline uint32_t pair_of(uint32_t low, uint32_t high) { return (low & 0xffff) | high << 16; }

}  // namespace aqlprof::sim::execute
