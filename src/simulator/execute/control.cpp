// Branches, barriers, messages, clocks and the hardware's own registers.
#include <fmt/core.h>

#include "simulator/execute/numbers.h"
#include "simulator/execute/scalar_operands.h"

namespace aqlprof::sim::execute {
namespace {

constexpr uint64_t kCyclesPerRealTick = 17;
constexpr uint64_t kCyclesPerSleep = 64;
constexpr uint32_t kIndexingOn = 1 << 27;  // in MODE

Definition always(const Action& action) {
  return [=](Decoding&) { return action; };
}

Definition stopping(const Action& action) {
  return [=](Decoding& decoding) {
    decoding.ends_block = true;
    return action;
  };
}

uint64_t branch_target(Decoding& decoding) {
  decoding.ends_block = true;
  return decoding.next_address() + 4 * static_cast<int64_t>(static_cast<int16_t>(decoding.first_word));
}

Definition branch_if(bool (*condition)(const Wave&)) {
  return [=](Decoding& decoding) -> Action {
    return [=, target = branch_target(decoding)](Wave& wave) {
      if (condition(wave)) wave.jump(target);
    };
  };
}

void define_jumps(InstructionSet& set) {
  set.define("s_branch", branch_if([](const Wave&) { return true; }));
  set.define("s_cbranch_scc0", branch_if([](const Wave& wave) { return !wave.scc; }));
  set.define("s_cbranch_scc1", branch_if([](const Wave& wave) { return wave.scc; }));
  set.define("s_cbranch_vccz", branch_if([](const Wave& wave) { return wave.mask(isa::kVcc) == 0; }));
  set.define("s_cbranch_vccnz", branch_if([](const Wave& wave) { return wave.mask(isa::kVcc) != 0; }));
  set.define("s_cbranch_execz", branch_if([](const Wave& wave) { return wave.exec() == 0; }));
  set.define("s_cbranch_execnz", branch_if([](const Wave& wave) { return wave.exec() != 0; }));
  // No debugger is attached.
  set.define("s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user",
             branch_if([](const Wave&) { return false; }));

  set.define("s_getpc_b64", [](Decoding& decoding) -> Action {
    const ScalarTarget target(decoding, decoding.operand(0), Format::kU64);
    return [=, next = decoding.next_address()](Wave& wave) { target.write(wave, next); };
  });
  set.define("s_setpc_b64 s_swappc_b64 s_call_b64", [](Decoding& decoding) -> Action {
    const bool links = decoding.syntax.mnemonic != "s_setpc_b64";
    const ScalarTarget link =
        links ? ScalarTarget(decoding, decoding.operand(0), Format::kU64) : ScalarTarget();
    const isa::Operand where = decoding.syntax.mnemonic == "s_call_b64"
                                   ? constant_operand(static_cast<int64_t>(branch_target(decoding)))
                                   : decoding.operand(links ? 1 : 0);
    const ScalarSource target(decoding, where, Format::kU64);
    decoding.ends_block = true;
    return [=, next = decoding.next_address()](Wave& wave) {
      wave.jump(target.read(wave));
      link.write(wave, next);
    };
  });
}

Action trap(Decoding& decoding) {
  constexpr uint32_t kAbort = 2;
  constexpr uint32_t kDebugTrap = 3;
  const uint32_t number = decoding.first_word & 0xff;
  return [=](Wave&) {
    // With no debugger attached, the runtime's handler lets the wave go on.
    if (number == kDebugTrap) return;
    throw Violation{number == kAbort ? "the kernel aborted, as it does after a failed assertion"
                                     : fmt::format("the kernel raised trap {}", number)};
  };
}

Action send_message(Decoding& decoding) {
  constexpr uint32_t kInterrupt = 1;
  constexpr uint32_t kFreeVectorRegisters = 3;
  const uint32_t message = decoding.first_word & (decoding.architecture.major >= 11 ? 0xff : 0xf);
  if (message == kFreeVectorRegisters && decoding.architecture.major >= 11) return [](Wave&) {};
  if (message != kInterrupt) throw std::invalid_argument("the message is for graphics or a trap handler");
  return [](Wave& wave) { wave.shared.memory.surroundings().interrupt(wave.m0() & 0xffffff); };
}

// Reading a clock takes time, so that a loop that waits for it soon ends.
Action read_clock(Decoding& decoding, uint64_t cycles_per_tick) {
  const isa::Operand& to = decoding.operand(0);
  const ScalarTarget target(decoding, to, to.count == 2 ? Format::kU64 : Format::kU32);
  return [=](Wave& wave) { target.write(wave, (wave.clock += 256) / cycles_per_tick); };
}

Action ask_message(Decoding& decoding) {
  constexpr uint32_t kGetRealTime = 0x83;
  if ((decoding.first_word & 0xff) == kGetRealTime) return read_clock(decoding, kCyclesPerRealTick);
  // The rest ask for the queue's doorbell and the like, on the way to a trap.
  return [target = ScalarTarget(decoding, decoding.operand(0))](Wave& wave) { target.write(wave, 0); };
}

struct HardwareField {
  static constexpr uint32_t kMode = 1, kMemoryBases = 15, kCycles = 29, kCyclesHigh = 30;

  explicit HardwareField(uint32_t word)
      : id(word & 63), offset(word >> 6 & 31), width((word >> 11 & 31) + 1) {}

  // The registers that tell where a wave runs read 0, as do those of traps.
  uint32_t read(Wave& wave) const {
    uint64_t whole = 0;
    if (id == kMode) whole = wave.mode;
    if (id == kMemoryBases) whole = kLdsAperture >> 32 | kScratchAperture >> 48;
    if (id == kCycles) whole = wave.clock += 256;
    if (id == kCyclesHigh) whole = wave.clock >> 32;
    return bit_field(static_cast<uint32_t>(whole), offset, width);
  }

  // Of those that a kernel may write, only MODE changes results.
  void write(Wave& wave, uint64_t value) const {
    const uint32_t bits = low_bits<uint32_t>(width) << offset;
    if (id == kMode) wave.mode = (wave.mode & ~bits) | (static_cast<uint32_t>(value) << offset & bits);
  }

  uint32_t id, offset, width;
};

Definition set_mode_bits(uint32_t offset) {
  return [=](Decoding& decoding) -> Action {
    const HardwareField field(HardwareField::kMode | offset << 6 | 3 << 11);
    return [=, value = decoding.first_word](Wave& wave) { field.write(wave, value); };
  };
}

void define_hardware_registers(InstructionSet& set) {
  set.define("s_getreg_b32", [](Decoding& decoding) -> Action {
    const ScalarTarget target(decoding, decoding.operand(0));
    return
        [=, field = HardwareField(decoding.first_word)](Wave& wave) { target.write(wave, field.read(wave)); };
  });
  set.define("s_setreg_b32 s_setreg_imm32_b32", [](Decoding& decoding) -> Action {
    const ScalarSource source(decoding, decoding.operand(0));
    return
        [=, field = HardwareField(decoding.first_word)](Wave& wave) { field.write(wave, source.read(wave)); };
  });
  set.define("s_round_mode", set_mode_bits(0));
  set.define("s_denorm_mode", set_mode_bits(4));
  set.define("s_memtime", [](Decoding& decoding) { return read_clock(decoding, 1); });
  set.define("s_memrealtime", [](Decoding& decoding) { return read_clock(decoding, kCyclesPerRealTick); });
}

// M0 holds the index in its low byte, and from bit 12 on the operands that take it.
void set_index(Wave& wave, uint64_t index, uint32_t operands) {
  wave.scalars[isa::kM0] = (wave.m0() & ~0xf0ffU) | (index & 0xff) | (operands & 15) << 12;
  for (uint32_t i = 0; i < 4; ++i) {
    wave.index_offsets[i] = (wave.mode & kIndexingOn) != 0 && (operands >> i & 1) != 0 ? index : 0;
  }
}

void define_indexing(InstructionSet& set) {
  set.define("s_set_gpr_idx_on", [](Decoding& decoding) -> Action {
    const ScalarSource index(decoding, decoding.operand(0));
    return [=, operands = decoding.first_word >> 8](Wave& wave) {
      wave.mode |= kIndexingOn;
      set_index(wave, index.read(wave), operands);
    };
  });
  set.define("s_set_gpr_idx_idx", [](Decoding& decoding) -> Action {
    const ScalarSource index(decoding, decoding.operand(0));
    return [=](Wave& wave) { set_index(wave, index.read(wave), wave.m0() >> 12); };
  });
  set.define("s_set_gpr_idx_mode", [](Decoding& decoding) -> Action {
    return [operands = decoding.first_word](Wave& wave) { set_index(wave, wave.m0(), operands); };
  });
  set.define("s_set_gpr_idx_off", always([](Wave& wave) {
               wave.mode &= ~kIndexingOn;
               wave.index_offsets = {};
             }));
}

Action grid_barrier(Decoding& decoding) {
  const uint16_t others = decoding.vector_source(0);
  const auto offset = static_cast<uint32_t>(decoding.syntax.number("offset").value_or(0));
  const bool resets = decoding.syntax.mnemonic == "ds_gws_init";
  decoding.ends_block = true;
  return [=](Wave& wave) {
    GridBarriers& all = wave.shared.grid_barriers;
    GridBarrier& barrier = all[((wave.m0() >> 16) + offset) % all.size()];
    const std::lock_guard lock(barrier.mutex);
    wave.shared.memory.use().wrote_global = true;
    if (resets) {
      barrier.arrived = 0;
    } else if (barrier.arrived++ < wave.row(others)[std::countr_zero(wave.exec()) % wave.size]) {
      wave.state = Wave::State::kAtGridBarrier;
      wave.grid_barrier = &barrier;
      wave.grid_round = barrier.round;
    } else {
      barrier.arrived = 0;
      ++barrier.round;
    }
  };
}

void define_barriers(InstructionSet& set) {
  // gfx12 splits its barrier in two. Stopping at the second half alone is one of the orders that it allows.
  set.define("s_barrier s_barrier_wait", stopping([](Wave& wave) { wave.state = Wave::State::kAtBarrier; }));
  set.define("s_barrier_signal", always([](Wave& wave) { ++wave.shared.signalled; }));
  set.define("s_barrier_signal_isfirst", always([](Wave& wave) { wave.scc = wave.shared.signalled++ == 0; }));
  set.define("ds_gws_init ds_gws_barrier", grid_barrier);
}

}  // namespace

void define_control(InstructionSet& set) {
  define_jumps(set);
  define_barriers(set);
  define_hardware_registers(set);
  define_indexing(set);

  set.define("s_endpgm s_endpgm_saved", stopping([](Wave& wave) { wave.state = Wave::State::kEnded; }));
  set.define("s_trap", trap);
  set.define("s_code_end v_illegal", stopping([](Wave&) { throw Violation{"the wave ran past its code"}; }));
  set.define("s_sethalt s_sendmsghalt", stopping([](Wave&) { throw Violation{"the wave halted"}; }));
  set.define("s_sendmsg", send_message);
  set.define("s_sendmsg_rtn_b32 s_sendmsg_rtn_b64", ask_message);
  set.define("s_sleep s_sleep_var", [](Decoding& decoding) -> Action {
    return [length = ScalarSource(decoding, decoding.operand(0))](Wave& wave) {
      wave.clock += (length.read(wave) & 127) * kCyclesPerSleep;
      ++wave.shared.polls;
    };
  });

  // Every instruction finishes before the next starts, so waits and hints have nothing left to do.
  set.define(
      "s_nop v_nop ds_nop s_waitcnt s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_expcnt s_waitcnt_lgkmcnt "
      "s_waitcnt_depctr s_wait_alu s_wait_idle s_wait_event s_wait_loadcnt s_wait_storecnt s_wait_samplecnt "
      "s_wait_bvhcnt s_wait_expcnt s_wait_dscnt s_wait_kmcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt "
      "s_delay_alu s_clause s_setprio s_wakeup s_version s_incperflevel s_decperflevel s_ttracedata "
      "s_ttracedata_imm v_clrexcp v_pipeflush s_inst_prefetch s_set_inst_prefetch_distance s_prefetch_inst "
      "s_prefetch_inst_pc_rel s_prefetch_data s_prefetch_data_pc_rel s_buffer_prefetch_data s_atc_probe "
      "s_atc_probe_buffer",
      always([](Wave&) {}));
  // There are no caches between a wave and memory, but the host's cores must keep the order that was asked
  // for.
  set.define(
      "buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 buffer_inv buffer_gl0_inv buffer_gl1_inv "
      "global_inv global_wb global_wbinv s_gl1_inv s_icache_inv s_dcache_inv s_dcache_inv_vol s_dcache_wb "
      "s_dcache_wb_vol s_dcache_discard s_dcache_discard_x2",
      always([](Wave&) { std::atomic_thread_fence(std::memory_order_seq_cst); }));
}

}  // namespace aqlprof::sim::execute
