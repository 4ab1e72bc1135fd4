// A plan -> the streams that start, read and stop its counters.
#pragma once

#include <cstdint>

#include "library/pm4/writer.h"
#include "library/pmc/plan.h"

namespace aqlprof::pmc {

// Concurrent counting leaves the queue's kernels running.
enum class Overlap { kExclusive, kConcurrent };

void write_start(pm4::Writer& out, const Plan& plan, Overlap overlap);
// Stores every sample at `results` without stopping the counters.
void write_read(pm4::Writer& out, const Plan& plan, uint64_t results);
void write_stop(pm4::Writer& out, const Plan& plan);

// About what the three take together, erring high.
inline size_t expected_dwords(const Plan& plan) {
  return 15 * size_t{plan.samples()} + 12 * plan.counters().size() + 512;
}

// The address of a hub counter's register, as XCC 0 reaches it.
inline uint64_t hub_address(const hw::Chip& chip, const Counter& counter, uint32_t address) {
  if (chip.topology.xccs == 1) return address;
  return address | pm4::kRemoteRegister | uint64_t{counter.event.instance} << pm4::kRemoteDieShift;
}

}  // namespace aqlprof::pmc
