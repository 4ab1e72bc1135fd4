// Vector arithmetic and logic on integers.
#include <fmt/core.h>

#include "simulator/execute/vector_alu.h"

namespace aqlprof::sim::execute {
namespace {

using enum Format;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

template <typename T>
T limited(I64 value) {
  return static_cast<T>(std::clamp<I64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

U64 u24(U32 value) { return value & 0xffffff; }
I64 i24(I32 value) { return bit_field(value, 0, 24); }
U32 byte_at(U64 value, U32 place) { return value >> 8 * place & 0xff; }
U32 distance(U32 a, U32 b) { return std::max(a, b) - std::min(a, b); }

Flagged<U32> with_carry(U32 a, U32 b, U32 carry) {
  return {a + b + carry, a + b < a || a + b + carry < carry};
}
Flagged<U32> with_borrow(U32 a, U32 b, U32 borrow) { return {a - b - borrow, a < b || a - b < borrow}; }
Flagged<U32> stopped_at(Flagged<U32> sum, U32 limit) { return {sum.flag ? limit : sum.value, sum.flag}; }

void define_sums(InstructionSet& set) {
  const auto add = lanewise([](U32 a, U32 b) { return a + b; });
  const auto subtract = lanewise([](U32 a, U32 b) { return a - b; });
  const auto add_u = add.clamped_by(lanewise([](U32 a, U32 b) { return a + std::min(b, ~a); }));
  const auto subtract_u = subtract.clamped_by(lanewise([](U32 a, U32 b) { return a - std::min(a, b); }));
  const auto reversed = lanewise([](U32 a, U32 b) {
                          return b - a;
                        }).clamped_by(lanewise([](U32 a, U32 b) { return b - std::min(a, b); }));
  const auto add_i =
      add.as({kI32, kI32, kI32}).clamped_by(lanewise([](I32 a, I32 b) { return limited<I32>(I64{a} + b); }));
  const auto subtract_i = subtract.as({kI32, kI32, kI32}).clamped_by(lanewise([](I32 a, I32 b) {
    return limited<I32>(I64{a} - b);
  }));
  for (const auto& [name, kind, form] : {std::tuple{"add", 'u', add_u},
                                         {"sub", 'u', subtract_u},
                                         {"subrev", 'u', reversed},
                                         {"add", 'i', add_i},
                                         {"sub", 'i', subtract_i}}) {
    set.define(fmt::format("v_{0}_{1}32 v_{0}_nc_{1}32", name, kind), form);
    set.define(fmt::format("v_{0}_{1}16 v_{0}_nc_{1}16", name, kind), form.halved());
    set.define(fmt::format("v_pk_{}_{}16", name, kind), packed(form.halved()));
  }

  const auto carrying =
      lanewise([](U32 a, U32 b, bool c) {
        return with_carry(a, b, c);
      }).clamped_by(lanewise([](U32 a, U32 b, bool c) { return stopped_at(with_carry(a, b, c), ~0U); }));
  const auto borrowing =
      lanewise([](U32 a, U32 b, bool c) {
        return with_borrow(a, b, c);
      }).clamped_by(lanewise([](U32 a, U32 b, bool c) { return stopped_at(with_borrow(a, b, c), 0); }));
  const auto lending =
      lanewise([](U32 a, U32 b, bool c) {
        return with_borrow(b, a, c);
      }).clamped_by(lanewise([](U32 a, U32 b, bool c) { return stopped_at(with_borrow(b, a, c), 0); }));
  set.define("v_add_co_u32 v_addc_co_u32 v_add_co_ci_u32", carrying.with(constant_operand(0)));
  set.define("v_sub_co_u32 v_subb_co_u32 v_sub_co_ci_u32", borrowing.with(constant_operand(0)));
  set.define("v_subrev_co_u32 v_subbrev_co_u32 v_subrev_co_ci_u32", lending.with(constant_operand(0)));

  set.define("v_add3_u32", lanewise([](U32 a, U32 b, U32 c) { return a + b + c; }));
  set.define("v_xad_u32", lanewise([](U32 a, U32 b, U32 c) { return (a ^ b) + c; }));
  set.define("v_lshl_add_u32", lanewise([](U32 a, U32 b, U32 c) { return (a << (b & 31)) + c; }));
  set.define("v_add_lshl_u32", lanewise([](U32 a, U32 b, U32 c) { return (a + b) << (c & 31); }));
  set.define("v_lshl_add_u64", lanewise([](U64 a, U32 b, U64 c) { return (a << (b & 7)) + c; }));
}

void define_products(InstructionSet& set) {
  const isa::Operand zero = constant_operand(0);
  const auto wrapping = lanewise([](U32 a, U32 b, U32 c) { return a * b + c; });
  const auto clamp_u =
      lanewise([](U32 a, U32 b, U32 c) { return limited<U32>(static_cast<I64>(u24(a) * u24(b) + c)); });
  const auto clamp_i = lanewise([](I32 a, I32 b, I32 c) { return limited<I32>(i24(a) * i24(b) + c); });
  const auto mad_u = wrapping.clamped_by(clamp_u);
  const auto mad_i = wrapping.as({kI32, kI32, kI32, kI32}).clamped_by(clamp_i);
  const auto multiply = lanewise([](U32 a, U32 b) { return a * b; });
  set.define("v_mul_lo_u32", multiply);
  set.define("v_mul_lo_u16", multiply.halved());
  set.define("v_pk_mul_lo_u16", packed(multiply.halved()));
  set.define("v_mad_u16 v_mad_legacy_u16", mad_u.halved());
  set.define("v_mad_i16 v_mad_legacy_i16", mad_i.halved());
  set.define("v_pk_mad_u16", packed(mad_u.halved()));
  set.define("v_pk_mad_i16", packed(mad_i.halved()));
  set.define("v_mad_u32_u16", mad_u.as({kU32, kU16, kU16}));
  set.define("v_mad_i32_i16", mad_i.as({kI32, kI16, kI16}));

  set.define("v_mul_u32_u24 v_mad_u32_u24",
             lanewise([](U32 a, U32 b, U32 c) { return (a & 0xffffff) * (b & 0xffffff) + c; })
                 .clamped_by(clamp_u)
                 .with(zero));
  set.define("v_mul_i32_i24 v_mad_i32_i24",
             lanewise([](I32 a, I32 b, U32 c) {
               return to_bits(bit_field(a, 0, 24)) * to_bits(bit_field(b, 0, 24)) + c;
             })
                 .clamped_by(clamp_i)
                 .with(zero));
  set.define("v_mul_hi_u32_u24",
             lanewise([](U32 a, U32 b) { return static_cast<U32>(u24(a) * u24(b) >> 32); }));
  set.define("v_mul_hi_i32_i24",
             lanewise([](I32 a, I32 b) { return static_cast<I32>(i24(a) * i24(b) >> 32); }));
  set.define("v_mul_hi_u32", lanewise([](U32 a, U32 b) { return static_cast<U32>(U64{a} * b >> 32); }));
  set.define("v_mul_hi_i32", lanewise([](I32 a, I32 b) { return static_cast<I32>(I64{a} * b >> 32); }));
  set.define("v_mad_u64_u32 v_mad_co_u64_u32", lanewise([](U32 a, U32 b, U64 c) {
               const U64 sum = U64{a} * b + c;
               return Flagged<U64>{sum, sum < c};
             }));
  // The flag is the 65th bit of the sum, which is its true sign.
  set.define("v_mad_i64_i32 v_mad_co_i64_i32", lanewise([](I32 a, I32 b, I64 c) {
               const I64 product = I64{a} * b;
               const U64 sum = to_bits(product) + to_bits(c);
               return Flagged<U64>{sum, ((product < 0) != (c < 0)) != (sum < to_bits(c))};
             }));
}

template <typename T>
void define_integer_order(InstructionSet& set, char kind) {
  for (const auto& [name, form] : {
           std::pair{"min", lanewise([](T a, T b) { return std::min(a, b); })},
           {"max", lanewise([](T a, T b) { return std::max(a, b); })},
           {"min3", lanewise([](T a, T b, T c) { return std::min(std::min(a, b), c); })},
           {"max3", lanewise([](T a, T b, T c) { return std::max(std::max(a, b), c); })},
           {"minmax", lanewise([](T a, T b, T c) { return std::max(std::min(a, b), c); })},
           {"maxmin", lanewise([](T a, T b, T c) { return std::min(std::max(a, b), c); })},
           {"med3",
            lanewise([](T a, T b, T c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); })},
       }) {
    set.define(fmt::format("v_{}_{}32", name, kind), form);
    set.define(fmt::format("v_{}_{}16", name, kind), form.halved());
    set.define(fmt::format("v_pk_{}_{}16", name, kind), packed(form.halved()));
  }
}

template <typename T, U32 kBits>
void define_shifts(InstructionSet& set) {
  using S = std::make_signed_t<T>;
  for (const auto& [name, form] : {
           std::pair{"lshlrev_b", lanewise([](U32 count, T value) { return value << count % kBits; })},
           {"lshrrev_b", lanewise([](U32 count, T value) { return value >> count % kBits; })},
           {"ashrrev_i", lanewise([](U32 count, S value) { return value >> count % kBits; })},
       }) {
    set.define(fmt::format("v_{}{}", name, kBits), kBits == 16 ? form.halved() : form);
    if (kBits == 16) set.define(fmt::format("v_pk_{}16", name), packed(form.halved()));
  }
}

U32 permuted_bytes(U32 high, U32 low, U32 selectors) {
  const U64 bytes = U64{high} << 32 | low;
  U32 result = 0;
  for (U32 place = 0; place < 4; ++place) {
    const U32 selector = byte_at(selectors, place);
    const bool is_ones = selector > 12 || (selector < 12 && (bytes >> (selector % 4 * 16 + 15) & 1) != 0);
    result |= (selector < 8 ? byte_at(bytes, selector) : is_ones ? 0xff : 0) << 8 * place;
  }
  return result;
}

// Bit i of `table` is the result where the sources' bits spell i.
U32 by_truth_table(U32 a, U32 b, U32 c, U32 table) {
  U32 result = 0;
  for (U32 i = 0; i < 8; ++i) {
    result |=
        (0 - (table >> i & 1)) & ((i & 4) != 0 ? a : ~a) & ((i & 2) != 0 ? b : ~b) & ((i & 1) != 0 ? c : ~c);
  }
  return result;
}

void define_bits(InstructionSet& set) {
  for (const auto& [name, form] : {std::pair{"and", lanewise([](U32 a, U32 b) { return a & b; })},
                                   {"or", lanewise([](U32 a, U32 b) { return a | b; })},
                                   {"xor", lanewise([](U32 a, U32 b) { return a ^ b; })},
                                   {"not", lanewise([](U32 a) { return ~a; })}}) {
    set.define(fmt::format("v_{}_b32", name), form);
    set.define(fmt::format("v_{}_b16", name), form.halved());
  }
  set.define("v_xnor_b32", lanewise([](U32 a, U32 b) { return ~(a ^ b); }));
  set.define("v_or3_b32", lanewise([](U32 a, U32 b, U32 c) { return a | b | c; }));
  set.define("v_xor3_b32", lanewise([](U32 a, U32 b, U32 c) { return a ^ b ^ c; }));
  set.define("v_and_or_b32", lanewise([](U32 a, U32 b, U32 c) { return (a & b) | c; }));
  set.define("v_lshl_or_b32", lanewise([](U32 a, U32 b, U32 c) { return a << (b & 31) | c; }));
  set.define("v_bitop3_b32 v_bitop3_b16", [](Decoding& decoding) {
    const auto form = lanewise([](U32 a, U32 b, U32 c, U32 table) {
                        return by_truth_table(a, b, c, table);
                      }).with(constant_operand(decoding.syntax.number("bitop3").value_or(0)));
    return (decoding.syntax.mnemonic.ends_with("16") ? form.as({kU16, kU16, kU16, kU16}) : form)(decoding);
  });

  set.define("v_bfe_u32", lanewise([](U32 a, U32 b, U32 c) { return bit_field(a, b & 31, c & 31); }));
  set.define("v_bfe_i32", lanewise([](I32 a, U32 b, U32 c) { return bit_field(a, b & 31, c & 31); }));
  set.define("v_bfi_b32", lanewise([](U32 a, U32 b, U32 c) { return (a & b) | (~a & c); }));
  set.define("v_bfm_b32", lanewise([](U32 a, U32 b) { return low_bits<U32>(a & 31) << (b & 31); }));
  set.define("v_bfrev_b32", lanewise([](U32 a) { return reversed_bits(a); }));
  set.define("v_alignbit_b32",
             lanewise([](U32 a, U32 b, U32 c) { return a << 1 << (~c & 31) | b >> (c & 31); }));
  set.define("v_alignbyte_b32",
             lanewise([](U32 a, U32 b, U32 c) { return a << 1 << (~(c * 8) & 31) | b >> (c * 8 & 31); }));
  set.define("v_perm_b32", lanewise([](U32 a, U32 b, U32 c) { return permuted_bytes(a, b, c); }));
  set.define("v_ffbl_b32 v_ctz_i32_b32", lanewise([](U32 a) { return lowest_one(a); }));
  set.define("v_ffbh_u32 v_clz_i32_u32", lanewise([](U32 a) { return zeros_above_one(a); }));
  set.define("v_ffbh_i32 v_cls_i32", lanewise([](I32 a) { return copies_of_sign(a); }));
  set.define("v_bcnt_u32_b32", lanewise([](U32 a, U32 b) { return std::popcount(a) + b; }));
  set.define("v_prng_b32", lanewise([](U32 a) { return a << 1 ^ (a >> 31 != 0 ? 197 : 0); }));

  const isa::Operand lane{.name = "lane"};
  set.define("v_mbcnt_lo_u32_b32", lanewise([](U32 a, U32 b, U32 n) {
                                     return std::popcount(a & low_bits<U32>(n)) + b;
                                   }).with(lane));
  set.define("v_mbcnt_hi_u32_b32", lanewise([](U32 a, U32 b, U32 n) {
                                     return std::popcount(a & low_bits<U32>(std::max(n, 32U) - 32)) + b;
                                   }).with(lane));
}

// The sum of the differences of four bytes. A masked sum leaves out those where the reference is 0.
U32 byte_distances(U64 a, U32 reference, bool masked) {
  U32 sum = 0;
  for (U32 place = 0; place < 4; ++place) {
    if (!masked || byte_at(reference, place) != 0)
      sum += distance(byte_at(a, place), byte_at(reference, place));
  }
  return sum;
}

U64 sliding_distances(U64 a, U32 reference, U64 sums, bool masked) {
  U64 result = 0;
  for (U32 i = 0; i < 4; ++i)
    result |= (((sums >> 16 * i) + byte_distances(a >> 8 * i, reference, masked)) & 0xffff) << 16 * i;
  return result;
}

// Four sums of a word each. No source but the last may share a register with them.
Action sliding_word_distances(Decoding& decoding) {
  const auto form =
      lanewise([](U64 a, U32 b, U32 c, U32 word) { return byte_distances(a >> 8 * word, b, true) + c; });
  std::vector<Action> words;
  for (uint16_t word = 0; word < 4; ++word) {
    Decoding part = decoding;
    for (const size_t i : {0, 3})
      part.syntax.operands.at(i) = register_operand(decoding.operand(i).first + word, 1);
    words.push_back(form.with(constant_operand(word))(part));
  }
  return [=](Wave& wave) {
    for (const Action& word : words) word(wave);
  };
}

void define_differences(InstructionSet& set) {
  set.define("v_sad_u8", lanewise([](U32 a, U32 b, U32 c) { return byte_distances(a, b, false) + c; }));
  set.define("v_sad_hi_u8",
             lanewise([](U32 a, U32 b, U32 c) { return (byte_distances(a, b, false) << 16) + c; }));
  set.define("v_msad_u8", lanewise([](U32 a, U32 b, U32 c) { return byte_distances(a, b, true) + c; }));
  set.define("v_sad_u16", lanewise([](U32 a, U32 b, U32 c) {
               return distance(a & 0xffff, b & 0xffff) + distance(a >> 16, b >> 16) + c;
             }));
  set.define("v_sad_u32", lanewise([](U32 a, U32 b, U32 c) { return distance(a, b) + c; }));
  set.define("v_qsad_pk_u16_u8",
             lanewise([](U64 a, U32 b, U64 c) { return sliding_distances(a, b, c, false); }));
  set.define("v_mqsad_pk_u16_u8",
             lanewise([](U64 a, U32 b, U64 c) { return sliding_distances(a, b, c, true); }));
  set.define("v_mqsad_u32_u8", sliding_word_distances);
  set.define("v_lerp_u8", lanewise([](U32 a, U32 b, U32 c) {
               U32 result = 0;
               for (U32 i = 0; i < 4; ++i)
                 result |= (byte_at(a, i) + byte_at(b, i) + (byte_at(c, i) & 1)) / 2 << 8 * i;
               return result;
             }));
}

}  // namespace

void define_vector_integer(InstructionSet& set) {
  define_sums(set);
  define_products(set);
  define_integer_order<U32>(set, 'u');
  define_integer_order<I32>(set, 'i');
  define_shifts<U32, 16>(set);
  define_shifts<U32, 32>(set);
  define_shifts<U64, 64>(set);
  define_bits(set);
  define_differences(set);
}

}  // namespace aqlprof::sim::execute
