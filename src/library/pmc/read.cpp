#include <algorithm>

#include "library/pmc/packets.h"

namespace aqlprof::pmc {
namespace {

void read_counter(pm4::Writer& out, const Counter& counter, uint64_t place_results) {
  out.read(*counter.registers, place_results + sizeof(uint64_t) * counter.first_sample);
}

void read_members(pm4::Writer& out, const Counter& leader, uint64_t place_results) {
  for (const Counter* counter = &leader; counter != nullptr; counter = counter->next_in_group) {
    read_counter(out, *counter, place_results);
  }
}

// Places differ only in their index and in where they store, so the first one's reads serve the rest.
void read_group(pm4::Writer& out, const Counter& leader, uint64_t results) {
  const uint32_t instance = leader.event.instance;
  const uint32_t result_control = leader.block->result_control;
  pm4::Stream first_reads;
  uint64_t first_results = 0;
  for (const hw::Place& place : leader.block->places) {
    // A fused-off unit answers with a neighbour's value.
    if (place.value_mask != 0) {
      out.select(place.index + instance);
      if (result_control != 0) out.write_by_copy(result_control, leader.slot);
      if (first_reads.dwords == 0) {
        first_reads = out.record([&] { read_members(out, leader, results); });
        first_results = results;
      } else {
        out.repeat_reads(first_reads, results - first_results);
      }
    }
    results += sizeof(uint64_t);
  }
}

void read_xcc(pm4::Writer& out, std::span<const Counter> counters, uint64_t results) {
  if (out.chip.has(hw::kAlwaysReadsGrbm) && !counters.empty()) {
    out.broadcast();
    read_counter(out, *std::ranges::find(counters, hw::kGrbm, [](const Counter& c) { return c.block->id; }),
                 results);
  }
  out.wait_idle();
  for (const Counter& counter : counters) {
    if (counter.leads_group) read_group(out, counter, results);
  }
  out.broadcast();
}

void read_hubs(pm4::Writer& out, const Plan& plan, uint64_t results) {
  for (const Counter& counter : plan.counters()) {
    if (!counter.in_hub()) continue;
    const auto remote = [&](uint32_t address) { return hub_address(out.chip, counter, address); };
    const uint64_t to = results + sizeof(uint64_t) * plan.position(counter);
    out.write_by_copy(remote(counter.block->result_control), counter.slot);
    out.read(remote(counter.registers->low), to);
    out.read(remote(counter.registers->high), to + sizeof(uint32_t));
  }
}

}  // namespace

[[gnu::flatten]] void write_read(pm4::Writer& out, const Plan& plan, uint64_t results) {
  if (plan.uses_perfmon_control()) out.write(plan.chip().perfmon.sample);
  if (plan.hub_samples() != 0) out.on_xcc(0, [&] { read_hubs(out, plan, results); });
  for (uint32_t xcc = 0; xcc < plan.chip().topology.xccs; ++xcc) {
    out.on_xcc(
        xcc, [&] { read_xcc(out, plan.counters(), results + sizeof(uint64_t) * xcc * plan.xcc_samples()); });
  }
  out.flush(results, plan.result_bytes());
}

}  // namespace aqlprof::pmc
