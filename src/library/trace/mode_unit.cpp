// The trace unit of gfx9. It has one set of buffer registers, which it reads again when a buffer is full.
#include <cstddef>

#include "library/trace/markers.h"
#include "library/trace/unit.h"

namespace aqlprof::trace {
namespace mode_unit {
namespace {

// Bits of TOKEN_MASK, by the token's type.
enum Token : uint32_t {
  kMisc = 1 << 0,
  kTime = 1 << 1,
  kRegister = 1 << 2,
  kWaveStart = 1 << 3,
  kComputeRegister = 1 << 5,
  kWaveEnd = 1 << 6,
  kInstruction = 1 << 10,
  kProgramCounter = 1 << 11,
  kUserData = 1 << 12,
  kIssue = 1 << 13,
  kCounters = 1 << 14,
  kPrivateRegister = 1 << 15,
};
constexpr uint32_t kOccupancyTokens =
    kMisc | kTime | kRegister | kWaveStart | kComputeRegister | kWaveEnd | kUserData | kPrivateRegister;
constexpr uint32_t kInstructionTokens = kInstruction | kProgramCounter | kIssue;
constexpr uint32_t kHighWater = 6;

void set(pm4::Writer& out, const hw::Register& target, std::initializer_list<hw::FieldValue> fields) {
  out.write(target.address, target.encode(fields));
}

void set_mode(pm4::Writer& out, const Plan& plan, bool on) {
  set(out, plan["MODE"], {{"MODE", on}, {"MASK_CS"}, {"AUTOFLUSH_EN"}, {"WRAP", plan.swaps_buffers()}});
}

uint32_t wave_mask(const Plan& plan) {
  const Settings& settings = plan.settings();
  if (settings.has_raw_masks()) return settings.raw_mask;
  const hw::Register& mask = plan["MASK"];
  return mask.encode({{"CU_SEL", settings.target_cu},
                      {"SIMD_EN", settings.simd},
                      {"VM_ID_MASK", settings.vmid_mask & mask.field("VM_ID_MASK").max()},
                      {"SQ_STALL_EN"},
                      {"SPI_STALL_EN"},
                      {"REG_STALL_EN"}});
}

uint32_t token_mask(const Plan& plan) {
  const Settings& settings = plan.settings();
  if (settings.has_raw_masks()) return settings.raw_token_mask;
  uint32_t tokens = kOccupancyTokens;
  if (!settings.occupancy_only) tokens |= kInstructionTokens;
  if (!settings.counters.empty()) tokens |= kCounters;
  return plan["TOKEN_MASK"].encode({{"TOKEN_MASK", tokens}, {"REG_MASK", 0xF}});
}

void start_counters(pm4::Writer& out, const Plan& plan) {
  const hw::Chip& chip = plan.chip();
  const Settings& settings = plan.settings();
  out.write(chip.perfmon.ungate_clock);
  out.write(chip.perfmon.enable_queue);
  out.write(chip.perfmon.reset);
  const hw::Block& sq = chip.block(hw::kSq);
  for (uint32_t slot = 0; slot < sq.counters; ++slot) {
    const TracedCounter counter = slot < settings.counters.size() ? settings.counters[slot] : TracedCounter{};
    set(out, *chip.registers.at(sq.registers_of(0, slot).select),
        {{"PERF_SEL", counter.event}, {"SIMD_MASK", counter.simd_mask}});
  }
  out.write(plan["PERF_MASK"].address, settings.counter_cu_mask);
  out.write(chip.registers["SQ_PERFCOUNTER_MASK"].address, settings.counter_cu_mask);
  const hw::Register& control = chip.registers["SQ_PERFCOUNTER_CTRL"];
  const auto& period = settings.counter_period;
  out.write(control.address,
            period ? chip.perfmon.all_stages.value | control.encode({{"CNTR_RATE", *period}}) : 0);
  out.write(chip.perfmon.start);
  out.wait_idle();
}

void stop_counters(pm4::Writer& out, const hw::PerfmonControls& perfmon) {
  out.write(perfmon.stop);
  out.write(perfmon.reset);
  out.write(perfmon.gate_clock);
  out.wait_idle();
}

void arm(pm4::Writer& out, const Plan& plan, uint64_t address) {
  set(out, plan["BASE"], {{"ADDR", pm4::low(address >> kPageShift)}});
  set(out, plan["BASE2"], {{"ADDR_HI", pm4::high(address >> kPageShift)}});
}

void start_engine(pm4::Writer& out, const Plan& plan, const Buffers& buffers, const Engine& engine) {
  const Settings& settings = plan.settings();
  out.select(engine.index);
  out.write(plan["TOKEN_MASK2"].address, settings.has_raw_masks() ? settings.raw_token_mask2 : UINT32_MAX);
  out.write_by_copy(plan["STATUS"].address, 0);
  arm(out, plan, buffers.data[0] + engine.offset);
  set(out, plan["SIZE"], {{"SIZE", engine.bytes >> kPageShift}});
  set(out, plan["CTRL"], {{"RESET_BUFFER"}});
  if (!settings.concurrent) out.wait_idle();
  set_mode(out, plan, true);
  if (plan.swaps_buffers()) arm(out, plan, buffers.data[1]);
}

void wait_while_busy(pm4::Writer& out, const Plan& plan) {
  out.wait_until_clear(plan["STATUS"].address, plan["STATUS"].field("BUSY").mask);
}

void read_engine(pm4::Writer& out, const Plan& plan, uint64_t record, const Engine& engine) {
  out.select(engine.index);
  wait_while_busy(out, plan);
  out.read_confirmed(plan["STATUS"].address, record + offsetof(StatusRecord, status));
  out.read_confirmed(plan["CNTR"].address, record + offsetof(StatusRecord, counter));
  out.read_confirmed(plan["WPTR"].address, record + offsetof(StatusRecord, write_pointer));
}

struct ModeUnit final : Unit {
  constexpr ModeUnit() : Unit({.samples_counters = true, .register_sets = 1}) {}

  void start(pm4::Writer& out, const Plan& plan, const Buffers& buffers) const override {
    const Settings& settings = plan.settings();
    out.broadcast();
    if (!settings.concurrent) out.wait_idle();
    const hw::Register& mask = plan["MASK"];
    out.write(mask.address, wave_mask(plan));
    if (!settings.counters.empty()) start_counters(out, plan);
    out.write(plan["TOKEN_MASK"].address, token_mask(plan));
    set_mode(out, plan, false);
    if ((wave_mask(plan) & mask.encode({{"SQ_STALL_EN"}, {"SPI_STALL_EN"}, {"REG_STALL_EN"}})) != 0) {
      set(out, plan["HIWATER"], {{"HIWATER", kHighWater}});
    }
    for (const Engine& engine : plan.engines()) {
      if (engine.selected) out.on_xcc(engine.xcc, [&] { start_engine(out, plan, buffers, engine); });
    }
    out.wait_idle();
    write_signature(out, plan);
    if (settings.timestamps) write_clocks(out, plan, buffers, offsetof(StatusRecord, start_clock));
  }

  void stop(pm4::Writer& out, const Plan& plan, const Buffers& buffers) const override {
    out.wait_idle();
    if (plan.settings().timestamps) {
      write_clocks(out, plan, buffers, offsetof(StatusRecord, stop_clock));
      out.wait_idle();
    }
    out.broadcast();
    set_mode(out, plan, false);
    out.wait_idle();
    if (!plan.settings().counters.empty()) stop_counters(out, plan.chip().perfmon);
    for (const Engine& engine : plan.engines()) {
      if (!engine.selected) continue;
      out.on_xcc(engine.xcc, [&] { read_engine(out, plan, buffers.record(engine.number), engine); });
    }
    out.broadcast();
    out.flush(buffers.records, plan.record_bytes());
    for (const uint64_t data : buffers.data) out.flush(data, plan.settings().buffer_bytes);
    set(out, plan["SIZE"], {});
    set(out, plan["CTRL"], {{"RESET_BUFFER"}});
    out.wait_idle();
  }

  Stopped stopped(const Plan& plan, const StatusRecord& record, uint64_t /*swaps*/) const override {
    const bool full = plan["STATUS"].shows(record.status, {{"FULL"}});
    return {.lines = plan["WPTR"].field("WPTR").get(record.write_pointer),
            .full = full,
            .memory_error = plan["STATUS"].shows(record.status, {{"UTC_ERROR"}}),
            .in_next_buffer = full && plan.swaps_buffers()};
  }

  void query(pm4::Writer& out, const Plan& plan, uint64_t record) const override {
    out.read(plan["STATUS"].address, record + offsetof(StatusRecord, polled_status));
    out.read(plan["WPTR"].address, record + offsetof(StatusRecord, polled_write_pointer));
  }

  void rearm(pm4::Writer& out, const Plan& plan, uint32_t /*set*/, uint64_t address) const override {
    wait_while_busy(out, plan);
    arm(out, plan, address);
  }

  Poll polled(const Plan& plan, const StatusRecord& record) const override {
    return {.full = plan["STATUS"].shows(record.polled_status, {{"FULL"}}),
            .read_offset = 2 * uint64_t{plan["WPTR"].field("READ_OFFSET").get(record.polled_write_pointer)}};
  }
};

constexpr ModeUnit kUnit;

}  // namespace
}  // namespace mode_unit

const Unit& kModeUnit = mode_unit::kUnit;

}  // namespace aqlprof::trace
