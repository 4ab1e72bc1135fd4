#include <algorithm>
#include <vector>

#include "pmc/packets.h"

namespace aqlprof::pmc {
namespace {

// How to read one counter, at any of its places.
struct Read {
  uint64_t order;
  const Counter* counter;
  pm4::Writer::Source low, high;

  // Reads of one group are made under the same indices.
  uint64_t group() const { return order >> 16; }
};

Read read_of(const pm4::Writer& out, const Counter& counter, uint64_t order = 0) {
  const hw::CounterRegisters& registers = counter.registers();
  return {order, &counter, out.source(registers.low), out.source(registers.high)};
}

void store(pm4::Writer& out, const Read& read, uint64_t to) {
  out.read(read.low, to);
  if (read.high.address != 0) out.read(read.high, to + sizeof(uint32_t));
}

// Brings together the reads that share indices. A multiplexed counter is chosen by a write, and no read is
// moved across a write.
std::vector<Read> grouped_reads(const pm4::Writer& out, const Plan& plan) {
  std::vector<Read> reads;
  reads.reserve(plan.counters().size());
  uint64_t run = 0;
  for (const Counter& counter : plan.counters()) {
    if (counter.in_hub() || counter.role == Counter::kSpecial) continue;
    const hw::Block& block = *counter.block;
    const bool alone = block.wiring == hw::Wiring::kMultiplexed;
    run += alone;
    const uint64_t indices = static_cast<uint64_t>(block.scope) << 9 |
                             uint64_t{block.selects_by_instance} << 8 | counter.event.instance;
    reads.push_back(read_of(out, counter, run << 32 | indices << 16 | reads.size()));
    run += alone;
  }
  std::ranges::sort(reads, {}, &Read::order);
  return reads;
}

void read_group(pm4::Writer& out, std::span<const Read> group, uint64_t xcc_results) {
  const Counter& first = *group.front().counter;
  const hw::Block& block = *first.block;
  for (const hw::Place& place : block.places) {
    // A fused-off unit answers with a neighbour's value.
    if (place.value_mask != 0) {
      out.select(place.index + first.event.instance);
      if (block.result_control != 0) out.write_by_copy(block.result_control, first.slot);
      for (const Read& read : group) {
        store(out, read, xcc_results + sizeof(uint64_t) * read.counter->first_sample);
      }
    }
    xcc_results += sizeof(uint64_t);
  }
}

void read_xcc(pm4::Writer& out, const Plan& plan, std::span<const Read> reads, uint64_t xcc_results) {
  if (plan.chip().has(hw::kAlwaysReadsGrbm) && !reads.empty()) {
    const Counter& grbm = *std::ranges::find(plan.counters(), hw::kGrbm, [](auto& c) { return c.block->id; });
    out.broadcast();
    store(out, read_of(out, grbm), xcc_results + sizeof(uint64_t) * grbm.first_sample);
  }
  out.wait_idle();
  for (auto group = reads.begin(); group != reads.end();) {
    const auto end =
        std::find_if(group, reads.end(), [&](auto& read) { return read.group() != group->group(); });
    read_group(out, {group, end}, xcc_results);
    group = end;
  }
  out.broadcast();
}

void read_hubs(pm4::Writer& out, const Plan& plan, uint64_t results) {
  for (const Counter& counter : plan.counters()) {
    if (!counter.in_hub()) continue;
    const auto remote = [&](uint32_t address) { return hub_address(out.chip, counter, address); };
    const uint64_t to = results + sizeof(uint64_t) * plan.position(counter, 0);
    out.write_by_copy(remote(counter.block->result_control), counter.slot);
    out.read(out.source(remote(counter.registers().low)), to);
    out.read(out.source(remote(counter.registers().high)), to + sizeof(uint32_t));
  }
}

}  // namespace

void write_read(pm4::Writer& out, const Plan& plan, uint64_t results) {
  if (plan.uses_perfmon_control()) out.write(plan.chip().perfmon.sample);
  if (plan.uses_hubs()) out.on_xcc(0, [&] { read_hubs(out, plan, results); });
  const std::vector<Read> reads = grouped_reads(out, plan);
  for (uint32_t xcc = 0; xcc < plan.chip().topology.xccs; ++xcc) {
    out.on_xcc(xcc,
               [&] { read_xcc(out, plan, reads, results + sizeof(uint64_t) * xcc * plan.xcc_samples()); });
  }
  out.flush(results, plan.result_bytes());
}

}  // namespace aqlprof::pmc
