// Comparisons, which give a mask.
#include <fmt/core.h>

#include "simulator/execute/vector_alu.h"

namespace aqlprof::sim::execute {
namespace {

// A relation is the set of outcomes for which it holds: less 1, equal 2, greater 4, unordered 8.
constexpr const char* kRelations[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                      "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};

template <typename T>
VectorForm comparison() {
  return lanewise([](T a, T b, uint32_t relation) {
    return (relation & (a < b ? 1 : a == b ? 2 : a > b ? 4 : 8)) != 0;
  });
}

// The second source is a set of classes, from a signalling NaN in bit 0 up to infinity in bit 9.
template <typename T, uint32_t kBits, uint32_t kFractionBits>
VectorForm classification() {
  return lanewise([](T bits, uint32_t classes) {
    constexpr T kLeastNormal = T{1} << kFractionBits;
    constexpr T kInfinity = low_bits<T>(kBits - 1) - kLeastNormal + 1;
    const T size = bits & low_bits<T>(kBits - 1);
    const uint32_t rank = (size != 0) + (size >= kLeastNormal) + (size >= kInfinity);
    const uint32_t kind = size > kInfinity ? size >> (kFractionBits - 1) & 1
                          : bits != size   ? 5 - rank
                                           : 6 + rank;
    return (classes >> kind & 1) != 0;
  });
}

// gfx9 writes a destination too. Later chips name none.
Definition into_exec(const Definition& plain) {
  return [=](Decoding& decoding) -> Action {
    std::vector<isa::Operand>& operands = decoding.syntax.operands;
    const isa::Operand exec = register_operand(isa::kExec, decoding.wave_size / 32);
    const ScalarTarget copy =
        operands.size() > 2 ? ScalarTarget(decoding, operands[0], Format::kMask) : ScalarTarget();
    operands.erase(operands.begin(), operands.end() - std::min<ptrdiff_t>(std::ssize(operands), 2));
    operands.insert(operands.begin(), exec);
    return [=, compare = plain(decoding)](Wave& wave) {
      compare(wave);
      copy.write(wave, wave.exec());
    };
  };
}

// The scalar unit's comparison of reals is that of lane 0, which is made active for it.
Definition into_scc(const Definition& plain) {
  return [=](Decoding& decoding) -> Action {
    decoding.syntax.operands.insert(decoding.syntax.operands.begin(), isa::Operand{.name = "null"});
    return [compare = plain(decoding)](Wave& wave) {
      const uint32_t exec = std::exchange(wave.scalars[isa::kExec], 1);
      compare(wave);
      wave.scalars[isa::kExec] = exec;
      wave.scc = (wave.scalars[Wave::kDiscarded] & 1) != 0;
    };
  };
}

void define_test(InstructionSet& set, const char* relation, const char* type, const Definition& plain) {
  set.define(fmt::format("v_cmp_{}_{}", relation, type), plain);
  set.define(fmt::format("v_cmpx_{}_{}", relation, type), into_exec(plain));
}

void define_relations(InstructionSet& set, const char* type, const VectorForm& form) {
  const bool is_real = type[0] == 'f';
  for (uint32_t relation = 0; relation < (is_real ? 16 : 7); ++relation) {
    const char* name = !is_real && relation == 5 ? "ne" : kRelations[relation];
    const VectorForm test = form.with(constant_operand(relation));
    define_test(set, name, type, test);
    if (is_real) set.define(fmt::format("s_cmp_{}_{}", name, type), into_scc(test));
  }
  define_test(set, "t", type, form.with(constant_operand(15)));
}

}  // namespace

void define_vector_compare(InstructionSet& set) {
  using enum Format;
  define_relations(set, "f16", comparison<float>().as({kMask, kF16, kF16}));
  define_relations(set, "f32", comparison<float>());
  define_relations(set, "f64", comparison<double>());
  define_relations(set, "i16", comparison<int32_t>().as({kMask, kI16, kI16}));
  define_relations(set, "i32", comparison<int32_t>());
  define_relations(set, "i64", comparison<int64_t>());
  define_relations(set, "u16", comparison<uint32_t>().as({kMask, kU16, kU16}));
  define_relations(set, "u32", comparison<uint32_t>());
  define_relations(set, "u64", comparison<uint64_t>());
  define_test(set, "class", "f16", classification<uint32_t, 16, 10>().as({kMask, kHalfBits, kU16}));
  define_test(set, "class", "f32", classification<uint32_t, 32, 23>());
  define_test(set, "class", "f64", classification<uint64_t, 64, 52>().as({kMask, kF64}));
}

}  // namespace aqlprof::sim::execute
