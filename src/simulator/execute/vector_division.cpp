// The helpers from which compilers build an exact division, and the reduction of a large angle.
#include <fmt/core.h>

#include "simulator/execute/vector_alu.h"

namespace aqlprof::sim::execute {
namespace {

template <typename T>
struct Division {
  using Limits = std::numeric_limits<T>;
  using Wider = std::conditional_t<sizeof(T) == 4, double, long double>;
  static constexpr int kFractionBits = Limits::digits - 1;
  static constexpr int kBias = Limits::max_exponent - 1;
  static constexpr T kScale = sizeof(T) == 4 ? 0x1p64 : 0x1p128;

  // As stored.
  static int exponent(T value) { return static_cast<int>(to_bits(std::abs(value)) >> kFractionBits); }

  // Scales `value`, which is one of the other two, so that no step of the division is a denormal. The flag
  // says that only one of them was scaled, and so the quotient has to be.
  static Flagged<T> scaled(T value, T divisor, T dividend) {
    if (divisor == 0 || dividend == 0) return {Limits::quiet_NaN(), false};
    const bool is_divisor = value == divisor;
    if (exponent(dividend) - exponent(divisor) >= (sizeof(T) == 4 ? 96 : 768)) {
      return {is_divisor ? value * kScale : value, true};
    }
    if (exponent(divisor) == 0) return {value * kScale, false};
    const bool tiny_quotient = std::abs(dividend) < std::abs(divisor) * Wider{Limits::min()};
    if (std::abs(divisor) > 1 / Limits::min()) {
      return {is_divisor || !tiny_quotient ? value / kScale : value, tiny_quotient};
    }
    if (tiny_quotient) return {value == dividend ? value * kScale : value, true};
    return {exponent(dividend) <= (sizeof(T) == 4 ? 23 : 53) ? value * kScale : value, false};
  }

  // The last correction. A quotient that was scaled is far from 1, on the side to which it must go further.
  static T corrected(T error, T reciprocal, T quotient, bool was_scaled) {
    if (!was_scaled) return std::fma(error, reciprocal, quotient);
    const Wider exact = std::fma(Wider{error}, Wider{reciprocal}, Wider{quotient});
    return static_cast<T>(exponent(quotient) > kBias ? exact * kScale : exact / kScale);
  }

  static T fixed_up(T quotient, T divisor, T dividend) {
    if (std::isunordered(divisor, dividend)) return dividend + divisor;
    const bool is_plain = std::isfinite(divisor) && std::isfinite(dividend) && divisor != 0 && dividend != 0;
    if (!is_plain) return dividend / divisor;
    const bool underflows = exponent(dividend) - exponent(divisor) < -kBias - kFractionBits;
    const T size = underflows ? 0 : std::isnan(quotient) ? Limits::infinity() : std::abs(quotient);
    return std::signbit(divisor) != std::signbit(dividend) ? -size : size;
  }

  static void define(InstructionSet& set) {
    const auto name = [](const char* stem) { return fmt::format("v_div_{}_f{}", stem, sizeof(T) * 8); };
    // The correction takes denormal floats in any mode.
    constexpr Format kBits = sizeof(T) == 4 ? Format::kU32 : format_of<T>();
    set.define(name("scale"), lanewise([](T a, T b, T c) { return scaled(a, b, c); }));
    set.define(name("fmas"), lanewise([](T a, T b, T c, bool flag) { return corrected(a, b, c, flag); })
                                 .as({format_of<T>(), kBits, kBits, kBits})
                                 .with(register_operand(isa::kVcc, 2)));
    const auto fixup = lanewise([](T a, T b, T c) { return fixed_up(a, b, c); });
    set.define(name("fixup"), fixup);
    if (sizeof(T) == 8) set.define("v_div_fixup_f16 v_div_fixup_legacy_f16", fixup.halved());
  }
};

// One of the 53-bit pieces of 2/pi that matter for an angle of this size.
double piece_of_two_over_pi(double angle, uint32_t piece) {
  static constexpr uint64_t kFraction[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  const auto word = [](size_t index) { return index < std::size(kFraction) ? kFraction[index] : 0; };
  const int exponent = Division<double>::exponent(angle);
  const int skipped = static_cast<int>(piece % 32) * 53 + std::max(exponent - 1077, 0);
  const uint64_t bits =
      word(skipped / 64) << skipped % 64 | word(skipped / 64 + 1) >> 1 >> (63 - skipped % 64);
  return std::ldexp(static_cast<double>(bits >> 11), -53 - skipped + (exponent >= 1968 ? 128 : 0));
}

}  // namespace

void define_vector_division(InstructionSet& set) {
  Division<float>::define(set);
  Division<double>::define(set);
  set.define("v_trig_preop_f64", lanewise([](double a, uint32_t b) { return piece_of_two_over_pi(a, b); }));
}

}  // namespace aqlprof::sim::execute
