// The trace unit of gfx10 and later. It alternates between two sets of buffer registers.
#include <cstddef>

#include "library/hw/message.h"
#include "library/trace/markers.h"
#include "library/trace/unit.h"

namespace aqlprof::trace {
namespace ctrl_unit {
namespace {

constexpr uint32_t kComputeWaves = 1 << 6;
constexpr uint32_t kComputePipes = 0xFF << 2;  // of STATUS.FINISH_PENDING

void put(pm4::Writer& out, const hw::Register& target, uint32_t value) {
  if (out.chip.has(hw::kPrivilegedTrace)) return out.write_by_copy(target.address, value);
  out.write(target.address, value);
}

uint32_t control(const Plan& plan, bool on) {
  return plan["CTRL"].encode_known(
      {{"MODE", on},
       {"DOUBLE_BUFFER", plan.swaps_buffers()},
       // When the unit falls behind, waves wait for it.
       {"HIWATER", 5},
       {"LOWATER_OFFSET", 4},
       {"REG_STALL_EN"},
       {"SPI_STALL_EN"},
       {"SQ_STALL_EN"},
       {"REG_DROP_ON_STALL"},  // as AMD's library has it, at the risk of register tokens
       {"UTIL_TIMER"},
       {"RT_FREQ", 2},
       {"DRAW_EVENT_EN"},
       {"AUTO_FLUSH_MODE"}});
}

// A fused-off WGP runs no instructions, so the first active one stands in for it.
uint32_t traced_wgp(const Plan& plan, const Engine& engine) {
  const hw::Topology& topology = plan.chip().topology;
  const uint32_t asked = plan.settings().target_cu;
  for (uint32_t wgp = 0; !topology.has_wgp(engine.number, 0, asked) && wgp < topology.wgp_slots(); ++wgp) {
    if (topology.has_wgp(engine.number, 0, wgp)) return wgp;
  }
  return asked;
}

uint32_t wave_mask(const Plan& plan, const Engine& engine) {
  const hw::Register& mask = plan["MASK"];
  return mask.encode_known({{"SIMD_SEL", plan.settings().simd & mask.field("SIMD_SEL").max()},
                            {"WGP_SEL", traced_wgp(plan, engine)},
                            {"WTYPE_INCLUDE", kComputeWaves},
                            {"EXCLUDE_NONDETAIL_SHADERDATA"}});
}

uint32_t token_mask(const Plan& plan, const Engine& engine) {
  const hw::TokenFilters& filters = *plan.chip().family.token_filters;
  const hw::TokenFilter& filter = !engine.selected                 ? filters.nothing
                                  : plan.settings().occupancy_only ? filters.occupancy
                                                                   : filters.detailed;
  return plan["TOKEN_MASK"].encode_known({{"TOKEN_EXCLUDE", filter.excluded_tokens},
                                          {"REG_INCLUDE", filter.included_registers},
                                          {"REG_EXCLUDE", filter.excluded_registers},
                                          {"INST_EXCLUDE", filter.excluded_instructions},
                                          {"REG_DETAIL_ALL", filter.all_register_detail},
                                          {"EXCLUDE_BARRIER_WAIT", filter.all_register_detail}});
}

void arm(pm4::Writer& out, const Plan& plan, uint32_t set, uint64_t address) {
  const hw::Register& high = plan[text("BUF", set, "_BASE_HI")];
  put(out, plan[text("BUF", set, "_BASE_LO")], pm4::low(address >> kPageShift));
  put(out, high, high.encode({{"BASE_HI", pm4::high(address >> kPageShift)}}));
}

void give_buffer(pm4::Writer& out, const Plan& plan, uint32_t set, uint64_t address, uint64_t bytes) {
  const hw::Register& size = plan[text("BUF", set, "_SIZE")];
  const uint64_t page = address >> kPageShift;
  put(out, size, size.encode_known({{"SIZE", bytes >> kPageShift}, {"BASE_HI", pm4::high(page)}}));
  if (size.find("BASE_HI") != nullptr) return put(out, plan[text("BUF", set, "_BASE")], pm4::low(page));
  arm(out, plan, set, address);
  if (set == 0) put(out, plan["WPTR"], 0);
}

void read_engine(pm4::Writer& out, const Plan& plan, uint64_t record, const Engine& engine) {
  out.select(engine.index);
  out.read_confirmed(plan["STATUS"].address, record + offsetof(StatusRecord, status));
  out.read_confirmed(plan["DROPPED_CNTR"].address, record + offsetof(StatusRecord, counter));
  out.read_confirmed(plan["WPTR"].address, record + offsetof(StatusRecord, write_pointer));
  if (plan.chip().has(hw::kSwapsTraceBuffers)) {
    out.read_confirmed(plan["STATUS2"].address, record + offsetof(StatusRecord, status2));
  }
}

bool is_full(const Plan& plan, uint32_t status2) {
  return plan["STATUS2"].shows(status2, {{"BUF0_FULL"}, {"BUF1_FULL"}});
}

bool lost_data(const Plan& plan, uint32_t status2) {
  return plan.swaps_buffers() && plan["STATUS2"].shows(status2, {{"PACKET_LOST_BUF_NO_LOCKDOWN"}});
}

struct CtrlUnit final : Unit {
  constexpr CtrlUnit() : Unit({.programs_every_engine = true, .register_sets = 2, .spare_lines = 1}) {}

  void start(pm4::Writer& out, const Plan& plan, const Buffers& buffers) const override {
    const hw::RegisterMap& registers = plan.chip().registers;
    out.broadcast();
    out.write_by_copy(plan["STATUS"].address, 0);
    if (plan.chip().has(hw::kTraceFinishEvent)) {
      const hw::Register& events = registers["SPI_SQG_EVENT_CTL"];
      put(out, events, events.encode({{"ENABLE_SQG_TOP_EVENTS"}, {"ENABLE_SQG_BOP_EVENTS"}}));
    }
    for (const Engine& engine : plan.engines()) {
      out.select(engine.index);
      give_buffer(out, plan, 0, buffers.data[0] + engine.offset, engine.bytes);
      put(out, plan["MASK"], wave_mask(plan, engine));
      put(out, plan["TOKEN_MASK"], token_mask(plan, engine));
      put(out, plan["CTRL"], control(plan, true));
      if (plan.swaps_buffers()) give_buffer(out, plan, 1, buffers.data[1], engine.bytes);
    }
    for (const Engine& engine : plan.engines()) {
      if (!engine.selected) continue;
      out.select(engine.index);
      out.write(registers["COMPUTE_THREAD_TRACE_ENABLE"].address, 1);
    }
    out.wait_idle();
    write_signature(out, plan);
  }

  void stop(pm4::Writer& out, const Plan& plan, const Buffers& buffers) const override {
    const hw::Register& status = plan["STATUS"];
    out.wait_idle();
    out.broadcast();
    out.write(plan.chip().registers["COMPUTE_THREAD_TRACE_ENABLE"].address, 0);
    if (plan.chip().has(hw::kTraceFinishEvent)) out.event(pm4::kThreadTraceFinish);
    out.wait_until_clear(status.address, status.encode({{"FINISH_PENDING", kComputePipes}}));
    put(out, plan["CTRL"], control(plan, false));
    out.wait_until_clear(status.address, status.field("BUSY").mask);
    for (const Engine& engine : plan.engines()) read_engine(out, plan, buffers.record(engine.number), engine);
    out.broadcast();
    if (!plan.swaps_buffers()) return;
    for (const uint64_t data : buffers.data) out.flush(data, plan.used_bytes());
  }

  Stopped stopped(const Plan& plan, const StatusRecord& record, uint64_t swaps) const override {
    const hw::Register& pointer = plan["WPTR"];
    const bool full = plan.chip().has(hw::kSwapsTraceBuffers) && is_full(plan, record.status2);
    return {.lines = pointer.field("OFFSET").get(record.write_pointer),
            .full = full,
            .lost_data = lost_data(plan, record.status2),
            .memory_error = plan["STATUS"].shows(record.status, {{"UTC_ERR"}, {"WRITE_ERROR"}}),
            .in_next_buffer = full && plan.swaps_buffers() &&
                              pointer.field("BUFFER_ID").get(record.write_pointer) != swaps % register_sets};
  }

  void query(pm4::Writer& out, const Plan& plan, uint64_t record) const override {
    out.read(plan["STATUS2"].address, record + offsetof(StatusRecord, polled_status));
  }

  void rearm(pm4::Writer& out, const Plan& plan, uint32_t set, uint64_t address) const override {
    arm(out, plan, set, address);
  }

  Poll polled(const Plan& plan, const StatusRecord& record) const override {
    const bool full = is_full(plan, record.polled_status);
    return {.full = full, .lost_data = full && lost_data(plan, record.polled_status)};
  }
};

constexpr CtrlUnit kUnit;

}  // namespace
}  // namespace ctrl_unit

const Unit& kCtrlUnit = ctrl_unit::kUnit;

}  // namespace aqlprof::trace
