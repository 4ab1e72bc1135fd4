// Sums of the products of the numbers in two registers, such as v_dot4_i32_i8. They are rounded once.
#include <array>
#include <stdexcept>

#include "simulator/execute/numbers.h"
#include "simulator/execute/packed_numbers.h"

namespace aqlprof::sim::execute {
namespace {

// What a name such as v_dot2c_f32_f16 or v_dual_dot2acc_f32_bf16 says.
struct DotName {
  explicit DotName(const Decoding& decoding) {
    std::vector<std::string> words = mnemonic_words(decoding.syntax);
    std::erase(words, "dual");
    if (words.size() < 4) throw std::invalid_argument("its name has no types");
    accumulates = words[1].ends_with('c');
    result = NumberType::named(words[2], decoding.architecture);
    for (size_t source = 0; source < factors.size(); ++source) {
      const std::string& name = source == 0 ? words[3] : words.back();
      factors[source] = NumberType::named(name, decoding.architecture);
      if (name.starts_with("iu") && is_set(decoding.syntax, "neg_lo", source)) {
        factors[source].kind = NumberType::Kind::kSigned;
      }
    }
  }

  Format format() const {
    if (result.is_integer()) return Format::kU32;
    return result.bits == 32 ? Format::kF32 : result.fraction_bits == 7 ? Format::kBf16 : Format::kF16;
  }

  bool accumulates;
  NumberType result{};
  std::array<NumberType, 2> factors{};
};

class DotProduct {
 public:
  DotProduct(Decoding& decoding, const DotName& name)
      : result_(name.result),
        clamped_(decoding.syntax.has("clamp") && result_.is_integer()),
        shift_(LaneShift::of(decoding)),
        factors_{PackedSource(decoding, 0, name.factors[0]), PackedSource(decoding, 1, name.factors[1])},
        addend_(decoding, addend_operand(decoding, name), 2, {name.format()}),
        target_(decoding, decoding.operand(0), {result_.bits == 16 ? Format::kU16 : name.format()}, 3) {
    const isa::Syntax& syntax = decoding.syntax;
    const uint32_t bits = name.factors[0].bits;
    for (uint32_t position = 0; position < 32 / bits; ++position) {
      Term term{{position, position}, 1};
      for (size_t source = 0; source < 2; ++source) {
        if (bits != 16) break;
        const bool high = position == 1;
        if (result_.bits == 32)
          term.positions[source] = is_set(syntax, high ? "op_sel_hi" : "op_sel", source, high);
        if (!result_.is_integer() && is_set(syntax, high ? "neg_hi" : "neg_lo", source))
          term.sign = -term.sign;
      }
      terms_.push_back(term);
    }
  }

  AQLPROF_VECTORISED void operator()(Wave& wave) const {
    Values room[3];
    const Row* a = factors_[0].read(wave, shift_ ? &*shift_ : nullptr, room[0]);
    const Row* b = factors_[1].read(wave, nullptr, room[1]);
    const auto* addend = static_cast<const Row*>(addend_.read(wave, nullptr, room[2]));
    Lanes<double> sum, x, y;
    unpack(addend, wave.size, 0, result_.is_integer() ? result_ : NumberType{NumberType::Kind::kIeee, 32, 23},
           sum);
    for (const Term& term : terms_) {
      factors_[0].take(a, wave.size, term.positions[0], x);
      factors_[1].take(b, wave.size, term.positions[1], y);
      for_lanes(wave.size, [&, sign = term.sign](size_t lane) { sum[lane] += sign * x[lane] * y[lane]; });
    }
    for (uint32_t lane = 0; clamped_ && lane < wave.size; ++lane) {
      sum[lane] = result_.kind == NumberType::Kind::kSigned
                      ? static_cast<double>(saturated<int32_t>(sum[lane]))
                      : saturated<uint32_t>(sum[lane]);
    }
    Values& values = room[0];
    values.narrow = {};
    pack(&values.narrow, wave.size, 0, result_, sum);
    target_.write(wave, values, shift_ ? shift_->writers(wave) : wave.exec());
  }

 private:
  struct Term {
    std::array<uint32_t, 2> positions;
    double sign;
  };

  static isa::Operand addend_operand(const Decoding& decoding, const DotName& name) {
    isa::Operand operand = decoding.operand(name.accumulates ? 0 : 3);
    if (name.result.is_integer()) return operand;
    operand.negated |= is_set(decoding.syntax, "neg_lo", 2);
    operand.absolute |= name.factors[0].bits == 8 && is_set(decoding.syntax, "neg_hi", 2);
    return operand;
  }

  NumberType result_;
  bool clamped_;
  std::optional<LaneShift> shift_;
  std::array<PackedSource, 2> factors_;
  VectorSource addend_;
  VectorTarget target_;
  std::vector<Term> terms_;
};

}  // namespace

void define_dot_products(InstructionSet& set) {
  set.define("v_dot*", [](Decoding& decoding) -> Action { return DotProduct(decoding, DotName(decoding)); });
}

}  // namespace aqlprof::sim::execute
