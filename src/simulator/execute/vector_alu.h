// Instructions in which each lane computes by itself. A meaning is a lambda for one lane:
//
//   set.define("v_and_b32", lanewise([](uint32_t a, uint32_t b) { return a & b; }));
//
// Its types give the operands' formats, and a bool is a lane of a mask. All encodings and modifiers come with
// it.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "simulator/execute/numbers.h"
#include "simulator/execute/vector_operands.h"

namespace aqlprof::sim::execute {

// A result, and a bit for the mask that follows the destination.
template <typename T>
struct Flagged {
  T value;
  bool flag;
};

inline constexpr size_t kMostSources = 4;
using Inputs = std::array<const void*, kMostSources>;

struct Outputs {
  Values values;
  Row flags;
};

// A Definition.
struct VectorForm {
  using Kernel = void (*)(const Inputs& inputs, Outputs& outputs, uint32_t wave_size);

  // With these formats: the result's, then the sources'.
  VectorForm as(std::initializer_list<Format> formats) const;
  // The 16-bit instruction, from that on doubles or on 32-bit integers.
  VectorForm halved() const;
  // `other` serves where the instruction has `clamp`.
  VectorForm clamped_by(const VectorForm& other) const;
  // With one more source after those that the text names.
  VectorForm with(const isa::Operand& last) const;
  // With the destination as the last source.
  VectorForm accumulating() const;

  Action operator()(Decoding& decoding) const;

  Kernel kernel = nullptr;
  Kernel clamping_kernel = nullptr;
  Type result;
  bool has_flag = false;
  std::vector<Type> sources;
  std::optional<isa::Operand> implied;
  bool accumulates = false;
};

// Applies a form of 16 or 32 bits to both halves of its operands.
Definition packed(const VectorForm& form);

template <typename T>
inline constexpr Type kTypeOf{format_of<T>(), sizeof(T) == 8};
template <typename T>
inline constexpr Type kTypeOf<Flagged<T>> = kTypeOf<T>;

template <typename T>
void put_lane(Outputs& outputs, size_t lane, T value) {
  if constexpr (sizeof(T) == 8) {
    outputs.values.wide[lane] = to_bits(value);
  } else {
    outputs.values.narrow[lane] = to_bits(value);
  }
}

template <typename T>
void put_lane(Outputs& outputs, size_t lane, Flagged<T> result) {
  put_lane(outputs, lane, result.value);
  outputs.flags[lane] = result.flag;
}

template <typename Meaning, typename Call, typename Positions>
struct LaneLoop;

template <typename Meaning, typename Result, typename... Sources, size_t... kPositions>
struct LaneLoop<Meaning, Result(Sources...), std::index_sequence<kPositions...>> {
  AQLPROF_VECTORISED static void run(const Inputs& all, Outputs& outputs, uint32_t wave_size) {
    for_lanes(wave_size, [&outputs, inputs = all](size_t lane) {
      put_lane(
          outputs, lane,
          Meaning{}(from_bits<Sources>(static_cast<const BitsOf<Sources>*>(inputs[kPositions])[lane])...));
    });
  }
};

VectorForm make_form(VectorForm::Kernel kernel, Type result, bool has_flag,
                     std::initializer_list<Type> sources);

template <typename Meaning, typename Result, typename... Sources>
VectorForm form_of(Result (Meaning::* /*call*/)(Sources...) const) {
  return make_form(LaneLoop<Meaning, Result(Sources...), std::index_sequence_for<Sources...>>::run,
                   kTypeOf<Result>, std::is_class_v<Result>, {kTypeOf<Sources>...});
}

template <typename Meaning>
VectorForm lanewise(Meaning /*meaning*/) {
  return form_of(&Meaning::operator());
}

}  // namespace aqlprof::sim::execute
