// Scalar arithmetic on integers. That on reals is the vector unit's, on one lane.
#include <fmt/core.h>

#include "simulator/execute/numbers.h"
#include "simulator/execute/scalar_operands.h"

namespace aqlprof::sim::execute {
namespace {

// An instruction's meaning takes SCC and up to two sources, and gives the result, if there is one.
struct ScalarForm {
  enum Flag : uint32_t {
    kTestsResult = 1,  // SCC tells whether the result is not 0
    kUpdates = 2,      // the destination is the first source too
    kShortSigned = 4,  // the last source is the instruction's low 16 bits
    kShortUnsigned = 8,
    kSavesExec = 16,   // EXEC is the second source and gets the result; the destination gets its old value
    kWritesExec = 32,  // likewise, but the destination gets the result too
  };

  uint64_t (*compute)(bool& scc, uint64_t a, uint64_t b);
  std::optional<Format> result;
  std::vector<Format> sources;
};

template <typename Meaning, typename Result, typename... Sources>
ScalarForm scalar_form(Result (Meaning::* /*call*/)(bool&, Sources...) const) {
  const auto compute = [](bool& scc, uint64_t a, [[maybe_unused]] uint64_t b) -> uint64_t {
    const auto result = [&] {
      if constexpr (sizeof...(Sources) == 1) {
        return Meaning{}(scc, a);
      } else {
        return Meaning{}(scc, a, b);
      }
    }();
    if constexpr (std::is_same_v<Result, bool>) scc = result;
    return to_bits(result);
  };
  const auto result = std::is_same_v<Result, bool> ? std::nullopt : std::optional(format_of<Result>());
  return {compute, result, {format_of<Sources>()...}};
}

Action scalar_action(Decoding& decoding, const ScalarForm& form, uint32_t flags) {
  std::vector<isa::Operand> operands = decoding.syntax.operands;
  const isa::Operand exec = register_operand(isa::kExec, width_of(form.sources[0]) / 32);
  const bool sets_exec = (flags & (ScalarForm::kSavesExec | ScalarForm::kWritesExec)) != 0;
  if ((flags & ScalarForm::kUpdates) != 0) operands.insert(operands.begin(), decoding.operand(0));
  if (sets_exec) operands.push_back(exec);
  const size_t first = form.result ? 1 : 0;
  if (operands.size() != first + form.sources.size()) throw std::invalid_argument("its operands are unusual");
  if ((flags & ScalarForm::kShortSigned) != 0)
    operands.back() = constant_operand(static_cast<int16_t>(decoding.first_word));
  if ((flags & ScalarForm::kShortUnsigned) != 0)
    operands.back() = constant_operand(decoding.first_word & 0xffff);

  std::array<ScalarSource, 2> sources;
  for (size_t i = 0; i < form.sources.size(); ++i)
    sources[i] = {decoding, operands[first + i], form.sources[i]};
  const ScalarTarget target =
      form.result ? ScalarTarget(decoding, operands[0], *form.result) : ScalarTarget();
  const ScalarTarget exec_target = sets_exec ? ScalarTarget(decoding, exec, *form.result) : ScalarTarget();
  return [=, compute = form.compute](Wave& wave) {
    const uint64_t second = sources[1].read(wave);
    const uint64_t result = compute(wave.scc, sources[0].read(wave), second);
    if ((flags & ScalarForm::kTestsResult) != 0) wave.scc = result != 0;
    target.write(wave, (flags & ScalarForm::kSavesExec) != 0 ? second : result);
    exec_target.write(wave, result);
  };
}

// In the names, # stands for a suffix that the caller has set.
class ScalarTable {
 public:
  explicit ScalarTable(InstructionSet& set, std::string suffix = "")
      : set_(set), suffix_(std::move(suffix)) {}

  template <typename Meaning>
  void operator()(std::string_view names, Meaning /*meaning*/, uint32_t flags = 0) const {
    add(std::string(names), scalar_form(&Meaning::operator()), flags);
  }

  template <typename Meaning>
  void logic(std::string_view name, std::string_view later_name, Meaning /*meaning*/) const {
    add_logic(name, later_name, scalar_form(&Meaning::operator()));
  }

 private:
  void add(std::string names, const ScalarForm& form, uint32_t flags) const {
    for (size_t at = 0; (at = names.find('#')) != std::string::npos;) names.replace(at, 1, suffix_);
    set_.define(names, [=](Decoding& decoding) { return scalar_action(decoding, form, flags); });
  }

  void add_logic(std::string_view name, std::string_view later_name, const ScalarForm& form) const {
    for (const std::string_view stem : {name, later_name}) {
      if (stem.empty()) continue;
      add(fmt::format("s_{}_b#", stem), form, ScalarForm::kTestsResult);
      add(fmt::format("s_{}_saveexec_b#", stem), form, ScalarForm::kTestsResult | ScalarForm::kSavesExec);
      add(fmt::format("s_{}_wrexec_b#", stem), form, ScalarForm::kTestsResult | ScalarForm::kWritesExec);
    }
  }

  InstructionSet& set_;
  std::string suffix_;
};

// A bit for each group of four that has one.
template <typename T>
T quads_of(T value) {
  T quads = 0;
  for (uint32_t quad = 0; quad < sizeof(T) * 2; ++quad) quads |= T{(value >> 4 * quad & 15) != 0} << quad;
  return quads;
}

// Each bit `copies` times, as far as they fit.
template <typename T>
T stretched(uint64_t value, uint32_t copies) {
  T result = 0;
  for (uint32_t bit = 0; bit < sizeof(T) * 8; ++bit)
    result |= static_cast<T>(value >> bit / copies & 1) << bit;
  return result;
}

template <typename T>
void define_scalar_bits(InstructionSet& set) {
  using S = std::make_signed_t<T>;
  using enum ScalarForm::Flag;
  static constexpr uint32_t kLast = sizeof(T) * 8 - 1;
  const ScalarTable define(set, std::to_string(kLast + 1));

  define("s_mov_b#", [](bool&, T a) { return a; });
  define(
      "s_cmov_b#", [](bool& scc, T old, T a) { return scc ? a : old; }, kUpdates);
  define("s_cselect_b#", [](bool& scc, T a, T b) { return scc ? a : b; });
  define(
      "s_not_b#", [](bool&, T a) { return ~a; }, kTestsResult);
  define.logic("and", "", [](bool&, T a, T b) { return a & b; });
  define.logic("or", "", [](bool&, T a, T b) { return a | b; });
  define.logic("xor", "", [](bool&, T a, T b) { return a ^ b; });
  define.logic("nand", "", [](bool&, T a, T b) { return ~(a & b); });
  define.logic("nor", "", [](bool&, T a, T b) { return ~(a | b); });
  define.logic("xnor", "", [](bool&, T a, T b) { return ~(a ^ b); });
  define.logic("andn1", "and_not0", [](bool&, T a, T b) { return ~a & b; });
  define.logic("andn2", "and_not1", [](bool&, T a, T b) { return a & ~b; });
  define.logic("orn1", "or_not0", [](bool&, T a, T b) { return ~a | b; });
  define.logic("orn2", "or_not1", [](bool&, T a, T b) { return a | ~b; });

  define(
      "s_lshl_b#", [](bool&, T a, uint32_t b) { return a << (b & kLast); }, kTestsResult);
  define(
      "s_lshr_b#", [](bool&, T a, uint32_t b) { return a >> (b & kLast); }, kTestsResult);
  define(
      "s_ashr_i#", [](bool&, S a, uint32_t b) { return a >> (b & kLast); }, kTestsResult);
  define(
      "s_bfe_u#", [](bool&, T a, uint32_t b) { return bit_field(a, b & kLast, b >> 16 & 127); },
      kTestsResult);
  define(
      "s_bfe_i#", [](bool&, S a, uint32_t b) { return bit_field(a, b & kLast, b >> 16 & 127); },
      kTestsResult);
  define("s_bfm_b#", [](bool&, uint32_t a, uint32_t b) { return low_bits<T>(a & kLast) << (b & kLast); });
  define("s_brev_b#", [](bool&, T a) { return reversed_bits(a); });
  define(
      "s_bitset0_b#", [](bool&, T old, uint32_t a) { return old & ~(T{1} << (a & kLast)); }, kUpdates);
  define(
      "s_bitset1_b#", [](bool&, T old, uint32_t a) { return old | T{1} << (a & kLast); }, kUpdates);
  define("s_bitcmp0_b#", [](bool&, T a, uint32_t b) { return (a >> (b & kLast) & 1) == 0; });
  define("s_bitcmp1_b#", [](bool&, T a, uint32_t b) { return (a >> (b & kLast) & 1) != 0; });

  define(
      "s_bcnt0_i32_b#", [](bool&, T a) { return std::popcount<T>(~a); }, kTestsResult);
  define(
      "s_bcnt1_i32_b#", [](bool&, T a) { return std::popcount(a); }, kTestsResult);
  define("s_ff0_i32_b#", [](bool&, T a) { return lowest_one<T>(~a); });
  define("s_ff1_i32_b# s_ctz_i32_b#", [](bool&, T a) { return lowest_one(a); });
  define("s_flbit_i32_b# s_clz_i32_u#", [](bool&, T a) { return zeros_above_one(a); });
  define(kLast == 31 ? "s_flbit_i32 s_cls_i32" : "s_flbit_i32_i64 s_cls_i32_i64",
         [](bool&, S a) { return copies_of_sign(a); });
  define(
      "s_quadmask_b#", [](bool&, T a) { return quads_of(a); }, kTestsResult);
  define(
      "s_wqm_b#", [](bool&, T a) { return stretched<T>(quads_of(a), 4); }, kTestsResult);
}

template <typename T>
void define_scalar_order(InstructionSet& set, const char* type) {
  const ScalarTable define(set, type);
  const auto compare = [&](const char* relation, auto meaning) {
    define(fmt::format("s_cmp_{}_#", relation), meaning);
    define(fmt::format("s_cmpk_{}_#", relation), meaning,
           std::is_signed_v<T> ? ScalarForm::kShortSigned : ScalarForm::kShortUnsigned);
  };
  compare("eq", [](bool&, T a, T b) { return a == b; });
  compare("lg", [](bool&, T a, T b) { return a != b; });
  compare("lt", [](bool&, T a, T b) { return a < b; });
  compare("le", [](bool&, T a, T b) { return a <= b; });
  compare("gt", [](bool&, T a, T b) { return a > b; });
  compare("ge", [](bool&, T a, T b) { return a >= b; });
  define("s_min_#", [](bool& scc, T a, T b) { return scc = a < b, std::min(a, b); });
  define("s_max_#", [](bool& scc, T a, T b) { return scc = a > b, std::max(a, b); });
}

uint32_t carrying(bool& scc, uint64_t sum) {
  scc = sum >> 32 != 0;
  return static_cast<uint32_t>(sum);
}

int32_t overflowing(bool& scc, int64_t sum) {
  scc = sum != static_cast<int32_t>(sum);
  return static_cast<int32_t>(sum);
}

uint32_t magnitude(uint32_t value) { return value >> 31 != 0 ? 0 - value : value; }

void define_scalar_arithmetic(InstructionSet& set) {
  using enum ScalarForm::Flag;
  using U = uint32_t;
  using I = int32_t;
  using Wide = uint64_t;
  const ScalarTable define(set);

  const auto add = [](bool& scc, I a, I b) { return overflowing(scc, int64_t{a} + b); };
  const auto multiply = [](bool&, U a, U b) { return a * b; };
  define("s_add_i32 s_add_co_i32", add);
  define("s_addk_i32 s_addk_co_i32", add, kUpdates | kShortSigned);
  define("s_sub_i32 s_sub_co_i32", [](bool& scc, I a, I b) { return overflowing(scc, int64_t{a} - b); });
  define("s_add_u32 s_add_co_u32", [](bool& scc, U a, U b) { return carrying(scc, Wide{a} + b); });
  define("s_sub_u32 s_sub_co_u32", [](bool& scc, U a, U b) { return carrying(scc, Wide{a} - b); });
  define("s_addc_u32 s_add_co_ci_u32", [](bool& scc, U a, U b) { return carrying(scc, Wide{a} + b + scc); });
  define("s_subb_u32 s_sub_co_ci_u32", [](bool& scc, U a, U b) { return carrying(scc, Wide{a} - b - scc); });
  define("s_lshl1_add_u32", [](bool& scc, U a, U b) { return carrying(scc, Wide{a} * 2 + b); });
  define("s_lshl2_add_u32", [](bool& scc, U a, U b) { return carrying(scc, Wide{a} * 4 + b); });
  define("s_lshl3_add_u32", [](bool& scc, U a, U b) { return carrying(scc, Wide{a} * 8 + b); });
  define("s_lshl4_add_u32", [](bool& scc, U a, U b) { return carrying(scc, Wide{a} * 16 + b); });
  define("s_mul_i32", multiply);
  define("s_mulk_i32", multiply, kUpdates | kShortSigned);
  define("s_mul_hi_u32", [](bool&, U a, U b) { return static_cast<U>(Wide{a} * b >> 32); });
  define("s_mul_hi_i32", [](bool&, I a, I b) { return static_cast<I>(int64_t{a} * b >> 32); });
  define(
      "s_abs_i32", [](bool&, U a) { return magnitude(a); }, kTestsResult);
  define(
      "s_absdiff_i32", [](bool&, U a, U b) { return magnitude(a - b); }, kTestsResult);

  define("s_add_nc_u64", [](bool&, Wide a, Wide b) { return a + b; });
  define("s_sub_nc_u64", [](bool&, Wide a, Wide b) { return a - b; });
  define("s_mul_u64", [](bool&, Wide a, Wide b) { return a * b; });
  define("s_cmp_eq_u64", [](bool&, Wide a, Wide b) { return a == b; });
  define("s_cmp_lg_u64", [](bool&, Wide a, Wide b) { return a != b; });

  define(
      "s_movk_i32", [](bool&, U a) { return a; }, kShortSigned);
  define(
      "s_cmovk_i32", [](bool& scc, U old, U a) { return scc ? a : old; }, kUpdates | kShortSigned);
  define("s_sext_i32_i8", [](bool&, I a) { return bit_field(a, 0, 8); });
  define("s_sext_i32_i16", [](bool&, I a) { return bit_field(a, 0, 16); });
  define("s_pack_ll_b32_b16", [](bool&, U a, U b) { return pair_of(a, b); });
  define("s_pack_lh_b32_b16", [](bool&, U a, U b) { return pair_of(a, b >> 16); });
  define("s_pack_hl_b32_b16", [](bool&, U a, U b) { return pair_of(a >> 16, b); });
  define("s_pack_hh_b32_b16", [](bool&, U a, U b) { return pair_of(a >> 16, b >> 16); });
  define("s_bitreplicate_b64_b32", [](bool&, U a) { return stretched<Wide>(a, 2); });
}

// `source_of` and `target_of` say which bits of M0 are added to each register's number.
Definition scalar_relative_move(uint32_t (*source_of)(uint32_t), uint32_t (*target_of)(uint32_t)) {
  return [=](Decoding& decoding) -> Action {
    const isa::Operand to = decoding.operand(0);
    const isa::Operand from = decoding.operand(1);
    const Format format = to.count == 2 ? Format::kU64 : Format::kU32;
    const ScalarSource plain(decoding, from, format);
    return [=](Wave& wave) {
      const uint64_t source = uint64_t{from.first} + source_of(wave.m0());
      const uint64_t target = uint64_t{to.first} + target_of(wave.m0());
      if (std::max(source, target) + to.count > Wave::kDiscarded)
        throw Violation{"M0 indexes past the scalar registers"};
      const uint64_t value = source == from.first ? plain.read(wave) : wave.pair(source);
      for (uint32_t word = 0; word < std::min<uint32_t>(to.count, 2); ++word)
        wave.scalars[target + word] = value >> 32 * word;
    };
  };
}

}  // namespace

void define_scalar_alu(InstructionSet& set) {
  define_scalar_bits<uint32_t>(set);
  define_scalar_bits<uint64_t>(set);
  define_scalar_order<int32_t>(set, "i32");
  define_scalar_order<uint32_t>(set, "u32");
  define_scalar_arithmetic(set);

  const auto none = [](uint32_t) { return 0U; };
  const auto all = [](uint32_t m0) { return m0; };
  set.define("s_movrels_b32 s_movrels_b64", scalar_relative_move(all, none));
  set.define("s_movreld_b32 s_movreld_b64", scalar_relative_move(none, all));
  set.define("s_movrelsd_2_b32", scalar_relative_move([](uint32_t m0) { return m0 & 0x3ff; },
                                                      [](uint32_t m0) { return m0 >> 16 & 0x3ff; }));
}

}  // namespace aqlprof::sim::execute
