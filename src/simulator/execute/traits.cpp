// Rates are those of AMD's instruction set guides and its matrix instruction calculator.
#include "simulator/execute/traits.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace aqlprof::sim::execute {
namespace {

using Choices = std::initializer_list<std::string_view>;

// A mnemonic as its words: v_pk_add_f32 has four.
class Mnemonic {
 public:
  explicit Mnemonic(std::string_view text) : text_(text) {
    for (size_t from = 0; from <= text.size(); from += words_.back().size() + 1) {
      words_.push_back(text.substr(from, text.find('_', from) - from));
    }
  }

  const std::vector<std::string_view>& words() const { return words_; }
  bool starts(Choices starts) const {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text_.starts_with(start); });
  }
  bool has(Choices words) const { return std::ranges::find_first_of(words_, words) != words_.end(); }
  bool has_start(Choices starts) const {
    const auto begins = [](std::string_view word, std::string_view start) { return word.starts_with(start); };
    return std::ranges::find_first_of(words_, starts, begins) != words_.end();
  }

 private:
  std::string_view text_;
  std::vector<std::string_view> words_;
};

Traits::Unit unit_of(const Mnemonic& name, const isa::Syntax& syntax) {
  using enum Traits::Unit;
  if (name.starts({"v_mfma", "v_smfmac", "v_wmma", "v_swmmac"})) return kMatrix;
  if (name.starts({"v_"})) return kValu;
  if (name.starts({"ds_"})) return syntax.has("gds") ? kGds : kLds;
  if (name.starts({"buffer_", "tbuffer_"})) return kBuffer;
  if (name.starts({"global_"})) return kGlobal;
  if (name.starts({"scratch_"})) return kScratch;
  if (name.starts({"flat_"})) return kGeneric;
  if (name.starts({"s_branch", "s_cbranch"})) return kBranch;
  if (name.starts({"s_sendmsg", "s_endpgm"})) return kMessage;
  if (name.starts({"s_load", "s_store", "s_atomic", "s_buffer", "s_scratch", "s_dcache", "s_mem", "s_gl1",
                   "s_atc", "s_prefetch"})) {
    return kSmem;
  }
  const bool is_internal =
      name.starts({"s_wait", "s_nop", "s_barrier", "s_sleep", "s_setprio", "s_clause", "s_delay",
                   "s_inst_prefetch", "s_set_inst_prefetch", "s_icache", "s_trap", "s_sethalt", "s_wakeup",
                   "s_ttrace", "s_incperf", "s_decperf", "s_version", "s_code_end"});
  return is_internal ? kInternal : kSalu;
}

Traits::Role control_role(const Mnemonic& name) {
  using enum Traits::Role;
  if (name.starts({"s_setpc", "s_swappc", "s_call"})) return kJump;
  if (name.starts({"s_delay_alu"})) return kHint;
  if (name.starts({"s_wait_alu"})) return kAluWait;
  if (name.starts({"s_barrier_signal"})) return kBarrierSignal;
  if (name.starts({"s_barrier_wait"})) return kBarrierWait;
  if (name.starts({"s_endpgm"})) return kEnd;
  return name.words().back() == "barrier" ? kBarrier : kOther;
}

void read_memory_traits(const Mnemonic& name, const isa::Syntax& syntax, const Architecture& architecture,
                        Traits& traits) {
  using enum Traits::Role;
  const bool is_shared = name.starts({"ds_"});
  const bool updates_lds = is_shared && !name.has_start({"load", "read", "store", "write"}) &&
                           !name.has({"swizzle", "permute", "bpermute", "nop", "gws"});
  if (name.has_start({"inv", "wbinv"})) {
    traits.role = name.has({"gl1", "invl2"}) ? kOther : kInvalidate;
  } else if (updates_lds || name.has_start({"storexchg", "atomic"})) {
    traits.role = kAtomic;
  } else if (name.has_start({"load", "read"})) {
    traits.role = kLoad;
  } else if (name.has_start({"store", "write"})) {
    traits.role = kStore;
  }

  const auto says = [&](std::string_view modifier, std::string_view word) {
    const isa::Modifier* found = syntax.find(modifier);
    return found != nullptr && found->value.find(word) != std::string::npos;
  };
  const bool returns = name.has({"rtn"}) || syntax.has("glc") || syntax.has("sc0") || says("th", "RETURN");
  traits.returns_data = traits.role == kLoad || (traits.role == kAtomic && returns);
  traits.streams = syntax.has("slc") || syntax.has("nt") || says("th", "_NT");
  // On CDNA 3, sc0 alone asks only for the workgroup's scope, which the L1 serves.
  traits.bypasses_l1 = architecture.cdna >= 3 ? syntax.has("sc1") : syntax.has("glc") || syntax.has("scope");
}

// The last type in the name is that of the sources, but for the likes of v_mad_u64_u32.
Traits::Number number_of(const Mnemonic& name) {
  using enum Traits::Number;
  if (name.has({"f64"})) return kF64;
  if (name.has({"f32", "mix", "mixlo", "mixhi"}) && !name.has_start({"dot"})) return kF32;
  if (name.has({"f16"})) return kF16;
  if (name.has({"bf16"})) return kBf16;
  if (name.has({"i64", "u64"})) return kI64;
  return name.has({"i32", "u32"}) ? kI32 : kOther;
}

// Comparisons and the like count only if they are of integers, and operations on bits never.
Traits::Operation operation_kind(const Mnemonic& name, Traits::Number number) {
  using enum Traits::Operation;
  if (name.has({"cvt"})) return kConversion;
  if (number == Traits::Number::kI32 || number == Traits::Number::kI64) return kInteger;
  if (number > Traits::Number::kF64) return kNone;
  if (name.has({"rcp", "rsq", "sqrt", "exp", "log", "sin", "cos"}) && !name.has({"frexp"})) {
    return kTranscendental;
  }
  if (name.has_start({"fma", "mad", "mac", "dot"})) return kFma;
  if (name.has({"mul"})) return kMul;
  return name.has({"add", "sub", "subrev"}) ? kAdd : kNone;
}

uint16_t double_turns(const Architecture& architecture) {
  if (architecture.cdna >= 2) return 1;
  if (architecture.cdna == 1 || architecture.target == "gfx906") return 2;
  return architecture.major >= 11 ? 32 : 16;
}

uint16_t alu_turns(const Mnemonic& name, const Traits& traits, const Architecture& architecture) {
  const bool is_double = traits.number == Traits::Number::kF64;
  if (traits.operation == Traits::Operation::kTranscendental) {
    return is_double ? std::max<uint16_t>(4, double_turns(architecture)) * (architecture.major == 9 ? 1 : 2)
                     : 4;
  }
  if (is_double) return double_turns(architecture);
  if (architecture.cdna >= 2) return 1;
  if (name.has({"mul", "mad"}) && name.has({"lo", "hi", "u64", "i64"}) && !name.has({"u24", "i24", "u16"})) {
    return 4;
  }
  return name.has({"b64", "i64", "u64"}) ? 2 : 1;
}

void read_alu_traits(const Mnemonic& name, const Architecture& architecture, Traits& traits) {
  traits.number = number_of(name);
  traits.operation = operation_kind(name, traits.number);
  const bool is_pair = name.has({"pk"}) || name.has_start({"dot2"});
  traits.elements = is_pair && traits.operation != Traits::Operation::kConversion ? 2 : 1;
  traits.turns = alu_turns(name, traits, architecture);
  traits.sets_exec = name.has({"cmpx"});
}

Traits::Number factor_type(std::string_view type, const isa::Syntax& syntax) {
  using enum Traits::Number;
  if (type == "f8f6f4") {
    return std::min(syntax.number("cbsz").value_or(0), syntax.number("blgp").value_or(0)) < 2 ? kF8 : kF6F4;
  }
  constexpr std::pair<std::string_view, Traits::Number> kTypes[] = {
      {"f16", kF16},   {"f32", kF32}, {"f64", kF64}, {"bf16", kBf16},
      {"xf32", kXf32}, {"fp8", kF8},  {"bf8", kF8}};
  for (const auto& [name, number] : kTypes) {
    if (type == name) return number;
  }
  return kI8;
}

// What a SIMD's matrix unit does in a cycle.
uint32_t matrix_rate(const Mnemonic& name, Traits::Number number, const Architecture& architecture) {
  using enum Traits::Number;
  const uint32_t cdna = architecture.cdna;
  if (cdna == 0) {
    const uint32_t narrowness = name.has({"iu4"}) ? 4 : number == kI8 || number == kF8 ? 2 : 1;
    return architecture.major >= 12 ? 512 * narrowness : name.has({"iu4"}) ? 512 : 256;
  }
  if (number == kF32) return 64;
  if (number == kF64) return cdna == 4 || name.has_start({"4x4x4"}) ? 32 : 64;
  if (number == kXf32) return 256;
  if (cdna <= 2) return number == kBf16 && !name.has({"1k"}) ? 128 : 256;
  const uint32_t narrowness = number == kF6F4 ? 4 : number == kI8 || number == kF8 ? 2 : 1;
  return 512 * narrowness;
}

// The name has the shape, as in v_mfma_f32_32x32x1f32 or v_mfma_f32_32x32x1_2b_f32.
void read_matrix_traits(const Mnemonic& name, const isa::Syntax& syntax, const Architecture& architecture,
                        Traits& traits) {
  const auto& words = name.words();
  const auto shape =
      std::ranges::find_if(words, [](auto word) { return std::ranges::count(word, 'x') >= 2; });
  if (shape == words.end() || syntax.operands.size() < 2) return;
  const char* const end = shape->data() + shape->size();
  uint32_t rows = 0, columns = 0, depth = 0;
  const char* at = std::from_chars(shape->data(), end, rows).ptr;
  at = std::from_chars(at + 1, end, columns).ptr;
  at = std::from_chars(at + 1, end, depth).ptr;
  traits.number = factor_type(at != end ? std::string_view(at, end) : words.back(), syntax);

  // One instruction may multiply several blocks, as many as its result has room for.
  const uint32_t in_registers =
      syntax.operands[0].count * 64 / (traits.number == Traits::Number::kF64 ? 2 : 1);
  traits.matrix_operations = 2 * depth * (architecture.cdna != 0 ? in_registers : rows * columns);

  // Zeros of a sparse factor take no time, and CDNA 4's deeper shapes take no longer than its old ones.
  const uint32_t sparseness = name.has({"smfmac", "swmmac"}) ? 2 : 1;
  const uint32_t deepness = architecture.cdna >= 4 && syntax.operands[1].count >= 4 ? 2 : 1;
  const uint32_t rate = sparseness * deepness * matrix_rate(name, traits.number, architecture);
  const uint32_t cycles = traits.matrix_operations / rate;
  traits.turns = std::max(architecture.cdna != 0 ? cycles / 4 : cycles, 1U);
}

Traits traits_of_part(const isa::Syntax& syntax, const Architecture& architecture) {
  using enum Traits::Unit;
  const Mnemonic name(syntax.mnemonic);
  Traits traits{.unit = unit_of(name, syntax)};
  if (traits.unit == kMatrix) {
    read_matrix_traits(name, syntax, architecture, traits);
  } else if (traits.unit == kValu) {
    read_alu_traits(name, architecture, traits);
  } else if (traits.is_memory()) {
    read_memory_traits(name, syntax, architecture, traits);
  } else {
    traits.role = control_role(name);
    if (traits.role == Traits::Role::kHint || traits.role == Traits::Role::kAluWait) traits.turns = 0;
    if (name.has_start({"vcc"})) traits.condition = isa::kVcc;
    if (name.has({"execz", "execnz"})) traits.condition = isa::kExec;
    if (name.starts({"s_nop", "s_sleep"}) && !syntax.operands.empty()) {
      const int64_t count = syntax.operands[0].integer;
      traits.turns =
          name.has({"nop"}) ? (count & 15) + 1 : 1 + (count & 127) * (architecture.major == 9 ? 16 : 64);
    }
  }
  return traits;
}

}  // namespace

// A dual issue takes one turn, and counts as one instruction.
Traits traits_of(std::span<const isa::Syntax> parts, const Architecture& architecture) {
  return parts.empty() ? Traits{} : traits_of_part(parts[0], architecture);
}

}  // namespace aqlprof::sim::execute
