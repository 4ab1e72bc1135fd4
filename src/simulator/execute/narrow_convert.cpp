// Conversions to and from reals of 4, 6 and 8 bits, and those with a scale or with stochastic rounding. Their
// names are v_cvt_[scalef32_][sr_][pk_|pk32_|2xpk16_]TO_FROM.
#include <algorithm>
#include <array>
#include <stdexcept>

#include "simulator/execute/packed_numbers.h"

namespace aqlprof::sim::execute {
namespace {

constexpr uint32_t kSaturatingMode = 1 << 23;  // MODE.FP16_OVFL

// As v_prng_b32 does.
uint32_t next_random(uint32_t bits) { return bits << 1 ^ (bits >> 31 != 0 ? 197 : 0); }

// Which byte or half of its register the source is. A name such as v0.h, or SDWA, has chosen it already.
uint32_t source_piece(const Decoding& decoding, uint32_t bits) {
  const isa::Syntax& syntax = decoding.syntax;
  if (bits >= 32 || decoding.operand(1).half == isa::Operand::Half::kHigh) return 0;
  if (bits == 16) return is_set(syntax, "op_sel", 0);
  return syntax.number("byte_sel").value_or(is_set(syntax, "op_sel", 0) + 2 * is_set(syntax, "op_sel", 1));
}

uint32_t target_piece(const Decoding& decoding, uint32_t bits) {
  const isa::Syntax& syntax = decoding.syntax;
  if (bits >= 32) return 0;
  if (bits == 16) {
    return decoding.operand(0).half == isa::Operand::Half::kHigh ||
           is_set(syntax, "op_sel", syntax.operands.size() - 1);
  }
  return syntax.number("byte_sel").value_or(is_set(syntax, "op_sel", 2) + 2 * is_set(syntax, "op_sel", 3));
}

class NarrowConversion {
 public:
  explicit NarrowConversion(Decoding& decoding)
      : shift_(LaneShift::of(decoding)),
        target_(decoding.vector_target(0)),
        target_rows_(decoding.operand(0).count) {
    const std::vector<std::string> words = mnemonic_words(decoding.syntax);
    const auto says = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
    const NumberType from = NumberType::named(words.back(), decoding.architecture);
    to_ = NumberType::named(words[words.size() - 2], decoding.architecture);
    count_ = says("pk32") || says("2xpk16") ? 32 : says("pk") ? 2 : 1;
    first_source_ = source_piece(decoding, from.bits * count_) * count_;
    first_target_ = target_piece(decoding, to_.bits * count_) * count_;

    auto sources = static_cast<uint32_t>(decoding.syntax.operands.size() - 1);
    const auto take_last = [&](std::optional<VectorSource>& source) {
      --sources;
      source.emplace(decoding, decoding.operand(1 + sources), sources, Type{});
    };
    if (says("scalef32")) take_last(scale_);
    if (says("sr")) take_last(random_);
    if (sources != 1 && sources != 2) throw std::invalid_argument("its operands are unusual");
    for (uint32_t source = 0; source < sources; ++source) {
      if (from.bits * count_ / sources > 32 * std::max<uint32_t>(decoding.operand(1 + source).count, 1)) {
        throw std::invalid_argument("a source has too few registers");
      }
      sources_.emplace_back(decoding, source, from);
    }
    narrows_ = to_.bits < from.bits;
  }

  void operator()(Wave& wave) const {
    Values room[4];
    std::array<const Row*, 2> rows{};
    for (size_t source = 0; source < sources_.size(); ++source) {
      rows[source] = sources_[source].read(wave, source == 0 && shift_ ? &*shift_ : nullptr, room[source]);
    }
    const auto word = [&](const std::optional<VectorSource>& source, Values& place) {
      return source ? *static_cast<const Row*>(source->read(wave, nullptr, place)) : Row{};
    };
    const Row scales = word(scale_, room[2]);
    Row random = word(random_, room[3]);
    const uint64_t lanes = shift_ ? shift_->writers(wave) : wave.exec();
    const bool saturates = (wave.mode & kSaturatingMode) != 0 && to_.bits < 32;

    std::array<Row, Wave::kLongestOperand> results;
    std::copy_n(&wave.row(target_), target_rows_, results.begin());
    for (uint32_t element = 0; element < count_; ++element) {
      // Two sources take turns.
      const size_t source = element % sources_.size();
      Lanes<double> values;
      sources_[source].take(rows[source], wave.size, first_source_ + element / sources_.size(), values);
      for_active(lanes, [&](uint32_t lane) {
        const double scale = scale_ ? scale_of(scales[lane] >> 23 & 0xff) : 1;
        const uint64_t code = to_.code_of(narrows_ ? values[lane] / scale : values[lane] * scale, saturates,
                                          random_ ? std::optional(random[lane]) : std::nullopt);
        put_code(results.data(), lane, first_target_ + element, to_.bits, code);
        random[lane] = next_random(random[lane]);
      });
    }
    std::copy_n(results.begin(), target_rows_, &wave.row(target_));
  }

 private:
  std::optional<LaneShift> shift_;
  uint16_t target_;
  uint16_t target_rows_;
  NumberType to_{};
  bool narrows_ = false;
  uint32_t count_ = 0;
  uint32_t first_source_ = 0;  // these two are positions in the registers
  uint32_t first_target_ = 0;
  std::vector<PackedSource> sources_;
  std::optional<VectorSource> random_;
  std::optional<VectorSource> scale_;  // a float, of which only the exponent counts
};

}  // namespace

void define_narrow_convert(InstructionSet& set) {
  set.define(
      "v_cvt_scalef32_* v_cvt_sr_* v_cvt_f32_fp8 v_cvt_f32_bf8 v_cvt_pk_f32_fp8 v_cvt_pk_f32_bf8 "
      "v_cvt_pk_fp8_f32 v_cvt_pk_bf8_f32",
      [](Decoding& decoding) -> Action { return NarrowConversion(decoding); });
}

}  // namespace aqlprof::sim::execute
