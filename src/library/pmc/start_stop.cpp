#include <algorithm>

#include "library/pmc/packets.h"

namespace aqlprof::pmc {
namespace {

void program(pm4::Writer& out, const Counter& counter) {
  const hw::Block& block = *counter.block;
  const uint32_t select = counter.registers->select;
  out.select(block.select_index + (block.selects_by_instance ? counter.event.instance : 0));
  if (counter.in_hub()) {
    out.on_xcc(0, [&] { out.write_by_copy(hub_address(out.chip, counter, select), counter.select_value); });
  } else if (block.wiring == hw::Wiring::kMultiplexed) {
    out.write_by_copy(block.result_control, block.clear_all);
    out.write(select, counter.select_value);
    out.write_by_copy(block.result_control, counter.slot);
    out.write_by_copy(block.result_control, block.enable_any);
  } else {
    if (block.has(hw::kClearedByHand)) {
      for (const hw::CounterRegisters& other : block.counter_registers) {
        out.write(other.low, 0);
        out.write(other.high, 0);
      }
    }
    out.write(select, counter.select_value);
    for (const hw::RegisterWrite& write : block.after_select) out.write(write);
  }
}

// A WGP's instances all take a broadcast select, so a later one may have replaced this counter's.
void reselect_if_replaced(pm4::Writer& out, const Counter& counter, std::span<const Counter> later) {
  const bool replaced = std::ranges::any_of(later, [&](const Counter& other) {
    return other.block == counter.block && other.slot == counter.slot &&
           other.select_value != counter.select_value;
  });
  if (!replaced) return;
  for (const hw::Place& place : counter.block->places) {
    if (place.value_mask == 0) continue;
    out.select(place.index + counter.event.instance);
    out.write(counter.registers->select, counter.select_value);
  }
}

// One control register serves all the counters of a hub block's instance.
void for_each_hub_control(const Plan& plan, auto&& visit) {
  for (const Counter& counter : plan.counters()) {
    if (!counter.in_hub() || counter.slot != 0) continue;
    visit(*counter.block, hub_address(plan.chip(), counter, counter.block->result_control));
  }
}

// RPB goes first, as in AMD's library.
void start_hubs(pm4::Writer& out, const Plan& plan) {
  for (const bool rpb : {true, false}) {
    for_each_hub_control(plan, [&](const hw::Block& block, uint64_t control) {
      if ((block.id == hw::kRpb) != rpb) return;
      out.write_by_copy(control, block.clear_all);
      out.write_by_copy(control, block.enable_any);
    });
  }
}

void stop_hubs(pm4::Writer& out, const Plan& plan) {
  for_each_hub_control(plan, [&](const hw::Block&, uint64_t control) { out.write_by_copy(control, 0); });
}

}  // namespace

[[gnu::flatten]] void write_start(pm4::Writer& out, const Plan& plan, Overlap overlap) {
  const hw::PerfmonControls& perfmon = plan.chip().perfmon;
  if (overlap == Overlap::kExclusive) out.wait_idle();
  out.broadcast();
  out.write(perfmon.ungate_clock);
  if (plan.uses_perfmon_control()) out.write(perfmon.reset);
  if (plan.any_block_has(hw::kStageFiltered)) out.write(perfmon.all_stages);
  if (plan.any_block_has(hw::kStageFiltered) || plan.any_block_has(hw::kSequencer))
    out.write(perfmon.counted_vmids);

  const std::span<const Counter> counters = plan.counters();
  for (const Counter& counter : counters) {
    if (counter.role != Counter::kSpecial) program(out, counter);
  }
  if (plan.hub_samples() != 0) out.on_xcc(0, [&] { start_hubs(out, plan); });
  for (size_t i = 0; plan.any_block_has(hw::kSharedSelects) && i < counters.size(); ++i) {
    if (counters[i].block->has(hw::kSharedSelects))
      reselect_if_replaced(out, counters[i], counters.subspan(i + 1));
  }

  out.broadcast();
  out.write(perfmon.enable_queue);
  if (plan.uses_perfmon_control()) {
    // The counters may have moved while they were being selected.
    out.write(perfmon.reset);
    out.write(perfmon.start);
  }
  if (overlap == Overlap::kExclusive) out.wait_idle();
}

void write_stop(pm4::Writer& out, const Plan& plan) {
  const hw::PerfmonControls& perfmon = plan.chip().perfmon;
  out.broadcast();
  if (plan.hub_samples() != 0) out.on_xcc(0, [&] { stop_hubs(out, plan); });
  if (plan.uses_perfmon_control()) out.write(perfmon.stop);
  out.write(perfmon.gate_clock);
  out.wait_idle();
}

}  // namespace aqlprof::pmc
