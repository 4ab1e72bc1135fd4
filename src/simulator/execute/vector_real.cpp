// Arithmetic on reals. What the hardware approximates, such as a reciprocal, is as exact here as the host
// makes it.
#include <fmt/core.h>

#include <numbers>

#include "base/words.h"
#include "simulator/execute/vector_alu.h"

namespace aqlprof::sim::execute {
namespace {

// Defines an instruction on floats, or on doubles and halves. Each stem gives the plain, packed and scalar
// names.
template <typename T>
void define_real(InstructionSet& set, std::string_view stems, const VectorForm& form) {
  const auto define = [&](int bits, const VectorForm& sized) {
    for (const std::string& stem : split_words(stems)) {
      set.define(fmt::format("v_{0}_f{1} s_{0}_f{1} v_s_{0}_f{1}", stem, bits), sized);
      if (bits < 64) set.define(fmt::format("v_pk_{}_f{}", stem, bits), packed(sized));
    }
  };
  define(sizeof(T) * 8, form);
  if (sizeof(T) == 8) define(16, form.halved());
}

// Unlike lesser() and greater(), these pass a NaN on.
template <typename T>
T minimum(T a, T b) {
  return std::isunordered(a, b) ? a + b : lesser(a, b);
}
template <typename T>
T maximum(T a, T b) {
  return std::isunordered(a, b) ? a + b : greater(a, b);
}

template <typename T>
T median(T a, T b, T c) {
  if (std::isunordered(a, b) || std::isnan(c)) return lesser(lesser(a, b), c);
  return greater(lesser(a, b), lesser(greater(a, b), c));
}

template <typename T>
void define_real_order(InstructionSet& set) {
  const auto define = [&](const char* stems, auto meaning) { define_real<T>(set, stems, lanewise(meaning)); };
  define("min min_num", [](T a, T b) { return lesser(a, b); });
  define("max max_num", [](T a, T b) { return greater(a, b); });
  define("min3 min3_num", [](T a, T b, T c) { return lesser(lesser(a, b), c); });
  define("max3 max3_num", [](T a, T b, T c) { return greater(greater(a, b), c); });
  define("minmax minmax_num", [](T a, T b, T c) { return greater(lesser(a, b), c); });
  define("maxmin maxmin_num", [](T a, T b, T c) { return lesser(greater(a, b), c); });
  define("med3 med3_num", [](T a, T b, T c) { return median(a, b, c); });
  define("minimum", [](T a, T b) { return minimum(a, b); });
  define("maximum", [](T a, T b) { return maximum(a, b); });
  define("minimum3", [](T a, T b, T c) { return minimum(minimum(a, b), c); });
  define("maximum3", [](T a, T b, T c) { return maximum(maximum(a, b), c); });
  define("minimummaximum", [](T a, T b, T c) { return maximum(minimum(a, b), c); });
  define("maximumminimum", [](T a, T b, T c) { return minimum(maximum(a, b), c); });
}

// The transcendental unit knows no denormal floats, whatever the mode.
template <typename T>
T normal(T value) {
  return sizeof(T) == 4 ? flushed(value) : value;
}

// Of an angle in whole turns.
double sine_of_turns(double turns) {
  const double half_turns = std::round(2 * turns);
  const double sine = std::sin(2 * std::numbers::pi * (turns - half_turns / 2));
  return turns == 0 ? turns : std::fmod(half_turns, 2) == 0 ? sine : 0 - sine;
}

template <typename T>
T fraction(T value, T below_one) {
  const T part = value - std::floor(value);
  return part > below_one ? below_one : part;
}

template <typename T>
void define_real_functions(InstructionSet& set) {
  const auto define = [&](const char* stems, auto meaning) { define_real<T>(set, stems, lanewise(meaning)); };
  define("add", [](T a, T b) { return a + b; });
  define("sub", [](T a, T b) { return a - b; });
  define("subrev", [](T a, T b) { return b - a; });
  define("mul", [](T a, T b) { return a * b; });
  const auto fused = lanewise([](T a, T b, T c) { return std::fma(a, b, c); });
  define_real<T>(set, "fma fmaak fmamk", fused);
  define_real<T>(set, "fmac", fused.accumulating());

  define("floor", [](T a) { return std::floor(a); });
  define("ceil", [](T a) { return std::ceil(a); });
  define("trunc", [](T a) { return std::trunc(a); });
  define("rndne", [](T a) { return std::isfinite(a) ? std::copysign(a - std::remainder(a, T{1}), a) : a; });
  define("ldexp", [](T a, int32_t b) { return std::ldexp(a, b); });
  define("frexp_mant", [](T a) {
    int exponent = 0;
    return std::frexp(a, &exponent);
  });
  const auto exponent = lanewise([](T a) { return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0; });
  set.define(fmt::format("v_frexp_exp_i32_f{}", sizeof(T) * 8), exponent);
  if (sizeof(T) == 8) set.define("v_frexp_exp_i16_f16", exponent.halved());

  define("rcp rcp_iflag", [](T a) { return normal(1 / normal(a)); });
  define("sqrt", [](T a) { return std::sqrt(normal(a)); });
  define("rsq", [](T a) { return static_cast<T>(1 / std::sqrt(double{normal(a)})); });
  define("exp exp_legacy", [](T a) { return normal(std::exp2(a)); });
  define("log log_legacy", [](T a) { return std::log2(normal(a)); });
  define("sin", [](T a) { return static_cast<T>(sine_of_turns(a)); });
  define("cos", [](T a) { return static_cast<T>(sine_of_turns(0.25 - std::fmod(std::abs(a), 1.0))); });
}

// As in DirectX 9, zero times anything is zero.
float legacy_product(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

float unfused(float a, float b, float c) { return flushed(flushed(flushed(a) * flushed(b)) + flushed(c)); }

void define_older_products(InstructionSet& set) {
  const auto mad = lanewise([](float a, float b, float c) { return unfused(a, b, c); });
  const auto mad_half =
      lanewise([](double a, double b, double c) { return from_half(to_half(a * b)) + c; }).halved();
  set.define("v_mad_f32 v_madak_f32 v_madmk_f32", mad);
  set.define("v_mac_f32", mad.accumulating());
  set.define("v_mad_f16 v_mad_legacy_f16 v_madak_f16 v_madmk_f16", mad_half);
  set.define("v_mac_f16", mad_half.accumulating());
  set.define("v_fma_legacy_f16", *set.find("v_fma_f16"));

  const auto mad_legacy =
      lanewise([](float a, float b, float c) { return unfused(legacy_product(a, b), 1, c); });
  const auto fma_legacy =
      lanewise([](float a, float b, float c) { return a == 0 || b == 0 ? c : std::fma(a, b, c); });
  set.define("v_mul_legacy_f32 v_mul_dx9_zero_f32",
             lanewise([](float a, float b) { return legacy_product(a, b); }));
  set.define("v_mad_legacy_f32", mad_legacy);
  set.define("v_mac_legacy_f32", mad_legacy.accumulating());
  set.define("v_fma_legacy_f32 v_fma_dx9_zero_f32", fma_legacy);
  set.define("v_fmac_legacy_f32 v_fmac_dx9_zero_f32", fma_legacy.accumulating());
}

// op_sel_hi says which sources are halves, and op_sel then which half.
Definition mixed(const VectorForm& on_floats) {
  return [=](Decoding& decoding) {
    isa::Syntax& syntax = decoding.syntax;
    VectorForm form = on_floats;
    const std::vector<int64_t> is_half = syntax.numbers("op_sel_hi");
    const std::vector<int64_t> is_high = syntax.numbers("op_sel");
    std::erase_if(syntax.modifiers, [](const isa::Modifier& modifier) { return modifier.name == "op_sel"; });
    for (size_t i = 0; i < is_half.size(); ++i) {
      if (is_half[i] == 0) continue;
      form.sources.at(i).format = Format::kF16;
      if (i < is_high.size() && is_high[i] != 0) syntax.operands.at(i + 1).half = isa::Operand::Half::kHigh;
    }
    if (syntax.mnemonic.ends_with("f16")) {
      form.result.format = Format::kF16;
      syntax.operands.at(0).half =
          syntax.mnemonic.ends_with("hi_f16") ? isa::Operand::Half::kHigh : isa::Operand::Half::kLow;
    }
    return form(decoding);
  };
}

}  // namespace

void define_vector_real(InstructionSet& set) {
  define_real_functions<float>(set);
  define_real_functions<double>(set);
  define_real_order<float>(set);
  define_real_order<double>(set);
  define_older_products(set);

  set.define("v_fract_f16", lanewise([](double a) { return fraction(a, 1 - 0x1p-11); }).halved());
  set.define("v_fract_f32", lanewise([](float a) { return fraction(a, 1 - 0x1p-24F); }));
  set.define("v_fract_f64", lanewise([](double a) { return fraction(a, 1 - 0x1p-53); }));
  set.define("v_fma_mix_f32 v_fma_mixlo_f16 v_fma_mixhi_f16",
             mixed(lanewise([](float a, float b, float c) { return std::fma(a, b, c); })));
  set.define("v_mad_mix_f32 v_mad_mixlo_f16 v_mad_mixhi_f16",
             mixed(lanewise([](float a, float b, float c) { return unfused(a, b, c); })));
}

}  // namespace aqlprof::sim::execute
