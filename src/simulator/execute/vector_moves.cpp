// Moves between registers, and between lanes.
#include "simulator/execute/vector_alu.h"

namespace aqlprof::sim::execute {
namespace {

// Each active lane gets the value of the lane that `source_of` gives. One that is inactive gives 0, or with
// `skips_absent` leaves its reader as it is.
template <typename SourceOf>
void pull(Wave& wave, uint16_t to, uint16_t from, uint64_t readable, bool skips_absent, SourceOf source_of) {
  Row result = wave.row(to);
  const Row& values = wave.row(from);
  for_active(wave.exec(), [&](uint32_t lane) {
    const uint32_t source = source_of(lane) % wave.size;
    if (has_lane(readable, source) || !skips_absent)
      result[lane] = has_lane(readable, source) ? values[source] : 0;
  });
  wave.row(to) = result;
}

// Each lane picks a column: of its own row of 16, or of the row beside it.
Action permute_rows(Decoding& decoding) {
  const uint16_t to = decoding.vector_target(0);
  const uint16_t from = decoding.vector_source(1);
  const bool by_lane = decoding.syntax.mnemonic.find("_var_") != std::string::npos;
  const uint16_t columns = by_lane ? decoding.vector_source(2) : 0;
  const ScalarSource low = by_lane ? ScalarSource() : ScalarSource(decoding, decoding.operand(2));
  const ScalarSource high = by_lane ? ScalarSource() : ScalarSource(decoding, decoding.operand(3));
  const uint32_t across = decoding.syntax.mnemonic.starts_with("v_permlanex") ? 16 : 0;
  std::vector<int64_t> op_sel = decoding.syntax.numbers("op_sel");
  op_sel.resize(2);
  return [=, reads_inactive = op_sel[0] != 0, absent_is_zero = op_sel[1] != 0](Wave& wave) {
    const uint64_t table = low.read(wave) | high.read(wave) << 32;
    pull(wave, to, from, reads_inactive ? ~uint64_t{0} : wave.exec(), !absent_is_zero, [&](uint32_t lane) {
      const uint64_t column = by_lane ? wave.row(columns)[lane] : table >> lane % 16 * 4;
      return ((lane & ~15U) ^ across) | static_cast<uint32_t>(column & 15);
    });
  };
}

// The first register's odd groups of lanes change places with the second's even ones.
Definition swap_groups(uint32_t group) {
  return [=](Decoding& decoding) -> Action {
    const uint16_t first = decoding.vector_target(0);
    const uint16_t second = decoding.vector_target(1);
    decoding.vector_source(0);
    decoding.vector_source(1);
    return [=](Wave& wave) {
      const Row old_first = wave.row(first);
      const Row old_second = wave.row(second);
      for_active(wave.exec(), [&](uint32_t lane) {
        const bool is_odd = (lane & group) != 0;
        wave.row(is_odd ? first : second)[lane] = (is_odd ? old_second : old_first)[lane ^ group];
      });
    };
  };
}

uint32_t swizzled_lane(uint32_t lane, uint32_t pattern) {
  const uint32_t kept = pattern & 31;
  const uint32_t middle = pattern >> 5 & 31;
  if (pattern >= 0xe000) return reversed_bits(lane & 31) >> 27 >> std::popcount(kept) | (lane & kept);
  if (pattern >= 0xc000)
    return (lane & kept) | (((pattern & 0x400) != 0 ? lane - middle : lane + middle) & ~kept);
  if (pattern >= 0x8000) return (lane & ~3U) | (pattern >> lane % 4 * 2 & 3);
  return ((lane & kept) | middle) ^ pattern >> 10;
}

Action swizzle(Decoding& decoding) {
  return [to = decoding.vector_target(0), from = decoding.vector_source(1),
          pattern = decoding.first_word & 0xffff](Wave& wave) {
    pull(wave, to, from, wave.exec(), false,
         [&](uint32_t lane) { return (lane & 32) | (swizzled_lane(lane, pattern) & 31); });
  };
}

Action permute_by_address(Decoding& decoding) {
  const uint16_t to = decoding.vector_target(0);
  const uint16_t addresses = decoding.vector_source(1);
  const uint16_t from = decoding.vector_source(2);
  const uint32_t offset = decoding.first_word & 0xffff;
  // gfx10 and gfx11 treat a wave of 64 as two of 32.
  const uint32_t major = decoding.architecture.major;
  const uint32_t reach = major == 10 || major == 11 ? 32 : decoding.wave_size;
  const bool pushes = decoding.syntax.mnemonic == "ds_permute_b32";
  const bool reads_inactive = decoding.syntax.mnemonic == "ds_bpermute_fi_b32";
  return [=](Wave& wave) {
    const auto other = [&](uint32_t lane) {
      return lane / reach * reach + (wave.row(addresses)[lane] + offset) / 4 % reach;
    };
    if (!pushes) return pull(wave, to, from, reads_inactive ? ~uint64_t{0} : wave.exec(), false, other);
    Row result{};
    for_active(wave.exec(), [&](uint32_t lane) { result[other(lane)] = wave.row(from)[lane]; });
    blend(wave.row(to), result, wave.exec());
  };
}

void define_between_lanes(InstructionSet& set) {
  set.define("v_readfirstlane_b32", [](Decoding& decoding) -> Action {
    return [to = ScalarTarget(decoding, decoding.operand(0)), from = decoding.vector_source(1)](Wave& wave) {
      to.write(wave, wave.row(from)[std::countr_zero(wave.exec()) % wave.size]);
    };
  });
  set.define("v_readlane_b32", [](Decoding& decoding) -> Action {
    return [to = ScalarTarget(decoding, decoding.operand(0)), from = decoding.vector_source(1),
            lane = ScalarSource(decoding, decoding.operand(2))](Wave& wave) {
      to.write(wave, wave.row(from)[lane.read(wave) % wave.size]);
    };
  });
  set.define("v_writelane_b32", [](Decoding& decoding) -> Action {
    return [to = decoding.vector_target(0), from = ScalarSource(decoding, decoding.operand(1)),
            lane = ScalarSource(decoding, decoding.operand(2))](Wave& wave) {
      wave.row(to)[lane.read(wave) % wave.size] = from.read(wave);
    };
  });
  set.define("v_permlane64_b32", [](Decoding& decoding) -> Action {
    return [to = decoding.vector_target(0), from = decoding.vector_source(1)](Wave& wave) {
      if (wave.size == 64) pull(wave, to, from, ~uint64_t{0}, false, [](uint32_t lane) { return lane ^ 32; });
    };
  });
  set.define("v_permlane16_b32 v_permlanex16_b32 v_permlane16_var_b32 v_permlanex16_var_b32", permute_rows);
  set.define("v_permlane16_swap_b32", swap_groups(16));
  set.define("v_permlane32_swap_b32", swap_groups(32));
  set.define("ds_swizzle_b32", swizzle);
  set.define("ds_permute_b32 ds_bpermute_b32 ds_bpermute_fi_b32", permute_by_address);
}

// The two masks say which bits of M0 are added to the source's register and to the destination's.
Definition relative(const Definition& move, uint32_t source_bits, uint32_t target_bits) {
  return [=](Decoding& decoding) -> Action {
    return [=, plain = move(decoding)](Wave& wave) {
      const auto index = [&](uint32_t bits) {
        return static_cast<uint8_t>((wave.m0() & bits) >> std::countr_zero(bits) % 32);
      };
      wave.index_offsets = {index(source_bits), 0, 0, index(target_bits)};
      plain(wave);
      wave.index_offsets = {};
    };
  };
}

Action swap_registers(Decoding& decoding) {
  const isa::Operand first = decoding.operand(0);
  const isa::Operand second = decoding.operand(1);
  for (const size_t i : {0, 1}) {
    decoding.vector_source(i);
    decoding.vector_target(i);
  }
  const uint32_t bits = decoding.syntax.mnemonic == "v_swap_b16" ? 0xffff : ~0U;
  const auto shift = [](const isa::Operand& operand) {
    return operand.half == isa::Operand::Half::kHigh ? 16 : 0;
  };
  return [=](Wave& wave) {
    for_active(wave.exec(), [&](uint32_t lane) {
      uint32_t& a = wave.row(first.first + wave.index_offsets[3])[lane];
      uint32_t& b = wave.row(second.first + wave.index_offsets[0])[lane];
      const uint32_t difference = (a >> shift(first) ^ b >> shift(second)) & bits;
      a ^= difference << shift(first);
      b ^= difference << shift(second);
    });
  };
}

// op_sel picks a half of each source.
Action move_halves(Decoding& decoding) {
  std::vector<int64_t> op_sel = decoding.syntax.numbers("op_sel");
  op_sel.resize(2);
  // A constant is one of 32 bits here.
  std::vector<isa::Operand>& operands = decoding.syntax.operands;
  for (isa::Operand& operand : operands) {
    if (operand.kind == isa::Operand::Kind::kReal)
      operand = constant_operand(to_bits(static_cast<float>(operand.real)));
  }
  return lanewise([](uint64_t a, uint64_t b, uint32_t halves) {
           return (a >> (halves & 32) & UINT32_MAX) | b >> (halves >> 1 & 32) << 32;
         })
      .with(constant_operand(op_sel[0] * 32 + op_sel[1] * 64))(decoding);
}

}  // namespace

void define_vector_moves(InstructionSet& set) {
  using enum Format;
  const auto move = lanewise([](uint32_t a) { return a; });
  set.define("v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", move);
  set.define("v_mov_b16", move.halved());
  set.define("v_mov_b64", lanewise([](uint64_t a) { return a; }));
  set.define("v_pk_mov_b32", move_halves);
  const auto choose = lanewise([](uint32_t a, uint32_t b, bool second) {
                        return second ? b : a;
                      }).with(register_operand(isa::kVcc, 1));
  set.define("v_cndmask_b32", choose);
  set.define("v_cndmask_b16", choose.halved());

  set.define("v_movrels_b32", relative(move, ~0U, 0));
  set.define("v_movreld_b32", relative(move, 0, ~0U));
  set.define("v_movrelsd_b32", relative(move, ~0U, ~0U));
  set.define("v_movrelsd_2_b32", relative(move, 0x3ff, 0x3ff0000));
  set.define("v_swap_b32 v_swap_b16", swap_registers);
  set.define("v_swaprel_b32", relative(swap_registers, 0x3ff, 0x3ff0000));
  define_between_lanes(set);
}

}  // namespace aqlprof::sim::execute
