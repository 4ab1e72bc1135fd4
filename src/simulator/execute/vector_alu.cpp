#include "simulator/execute/vector_alu.h"

#include <cfenv>
#include <stdexcept>

namespace aqlprof::sim::execute {
namespace {

// While it lives, the host rounds as the wave's MODE says for this format.
class Rounding {
 public:
  Rounding(const Wave& wave, Format format) {
    if ((wave.mode & 15) == 0) return;
    constexpr int kDirections[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    changed_ = format == Format::kF16 || format == Format::kF32 || format == Format::kF64;
    if (changed_) std::fesetround(kDirections[wave.mode >> (format == Format::kF32 ? 0 : 2) & 3]);
  }
  ~Rounding() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }
  Rounding(const Rounding&) = delete;
  Rounding& operator=(const Rounding&) = delete;

 private:
  bool changed_ = false;
};

// A form, with one instruction's operands.
class VectorOperation {
 public:
  VectorOperation(Decoding& decoding, const VectorForm& form)
      : kernel_(form.clamping_kernel != nullptr && decoding.syntax.has("clamp") ? form.clamping_kernel
                                                                                : form.kernel),
        format_(form.result.format),
        shift_(LaneShift::of(decoding)),
        target_(decoding, decoding.operand(0), form.result, form.sources.size()) {
    if (form.has_flag) flag_.emplace(decoding, decoding.operand(1), Format::kMask);
    std::vector operands(decoding.syntax.operands.begin() + (form.has_flag ? 2 : 1),
                         decoding.syntax.operands.end());
    if (form.accumulates) operands.push_back(decoding.operand(0));
    if (form.implied && operands.size() < form.sources.size()) operands.push_back(*form.implied);
    if (operands.size() != form.sources.size()) throw std::invalid_argument("its operands are unusual");
    for (uint32_t i = 0; i < operands.size(); ++i)
      sources_.emplace_back(decoding, operands[i], i, form.sources[i]);
  }

  Format format() const { return format_; }

  void compute(Wave& wave, Outputs& outputs) const {
    Values room[kMostSources];
    Inputs inputs{};
    for (size_t i = 0; i < sources_.size(); ++i) {
      inputs[i] = sources_[i].read(wave, i == 0 && shift_ ? &*shift_ : nullptr, room[i]);
    }
    kernel_(inputs, outputs, wave.size);
  }

  void commit(Wave& wave, Outputs& outputs) const {
    const uint64_t lanes = shift_ ? shift_->writers(wave) : wave.exec();
    target_.write(wave, outputs.values, lanes);
    if (flag_) flag_->write(wave, gather_mask(outputs.flags, wave.size) & lanes);
  }

 private:
  VectorForm::Kernel kernel_;
  Format format_;
  std::optional<LaneShift> shift_;
  VectorTarget target_;
  std::optional<ScalarTarget> flag_;
  std::vector<VectorSource> sources_;
};

// Makes an operand stand for its low or its high half.
void take_half(isa::Operand& operand, bool high, Format format) {
  using enum isa::Operand::Kind;
  if (width_of(format) == 16) {
    operand.half = high ? isa::Operand::Half::kHigh : isa::Operand::Half::kLow;
  } else if (operand.kind == kRegisters) {
    operand.first += high && operand.count > 1 ? 1 : 0;
    operand.count = 1;
  } else if (high) {
    operand = constant_operand(operand.kind == kInteger && operand.integer < 0 ? -1 : 0);
  }
}

VectorOperation half_operation(Decoding decoding, const VectorForm& form, bool high) {
  isa::Syntax& syntax = decoding.syntax;
  const std::vector<int64_t> halves = syntax.numbers(high ? "op_sel_hi" : "op_sel");
  const std::vector<int64_t> negated = syntax.numbers(high ? "neg_hi" : "neg_lo");
  std::erase_if(syntax.modifiers, [](const isa::Modifier& modifier) { return modifier.name == "op_sel"; });
  for (size_t i = 0; i < syntax.operands.size(); ++i) {
    const size_t source = i - 1;
    take_half(syntax.operands[i], source < halves.size() ? halves[source] != 0 : high, form.result.format);
    if (source < negated.size()) syntax.operands[i].negated = negated[source] != 0;
  }
  return {decoding, form};
}

}  // namespace

VectorForm make_form(VectorForm::Kernel kernel, Type result, bool has_flag,
                     std::initializer_list<Type> sources) {
  return {.kernel = kernel, .result = result, .has_flag = has_flag, .sources = sources};
}

VectorForm VectorForm::as(std::initializer_list<Format> formats) const {
  VectorForm form = *this;
  for (size_t i = 0; i < formats.size(); ++i)
    (i == 0 ? form.result : form.sources.at(i - 1)).format = formats.begin()[i];
  return form;
}

VectorForm VectorForm::halved() const {
  const auto halve = [](Type& type) {
    using enum Format;
    Format& format = type.format;
    format = format == kF64 ? kF16 : format == kU32 ? kU16 : format == kI32 ? kI16 : format;
  };
  VectorForm form = *this;
  halve(form.result);
  std::ranges::for_each(form.sources, halve);
  return form;
}

VectorForm VectorForm::clamped_by(const VectorForm& other) const {
  VectorForm form = *this;
  form.clamping_kernel = other.kernel;
  return form;
}

VectorForm VectorForm::with(const isa::Operand& last) const {
  VectorForm form = *this;
  form.implied = last;
  return form;
}

VectorForm VectorForm::accumulating() const {
  VectorForm form = *this;
  form.accumulates = true;
  return form;
}

Action VectorForm::operator()(Decoding& decoding) const {
  return [operation = VectorOperation(decoding, *this)](Wave& wave) {
    const Rounding rounding(wave, operation.format());
    Outputs outputs;
    operation.compute(wave, outputs);
    operation.commit(wave, outputs);
  };
}

Definition packed(const VectorForm& form) {
  return [=](Decoding& decoding) -> Action {
    return [low = half_operation(decoding, form, false),
            high = half_operation(decoding, form, true)](Wave& wave) {
      const Rounding rounding(wave, low.format());
      Outputs outputs[2];
      low.compute(wave, outputs[0]);
      high.compute(wave, outputs[1]);
      low.commit(wave, outputs[0]);
      high.commit(wave, outputs[1]);
    };
  };
}

}  // namespace aqlprof::sim::execute
