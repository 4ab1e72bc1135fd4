// The address unit's work: it turns the lanes' addresses into look-ups in the L1, and into requests.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/execute/events.h"
#include "simulator/model/hardware.h"

namespace aqlprof::sim::model {

// A load's is the address of a line of the L1. Any other's is that of kL1Write bytes, with a low bit set for
// each sector that it touches.
using Request = uint64_t;
inline constexpr Request kSectorBits = 3;

struct Coalescing {
  bool coalesced = false;      // in each four lanes, the addresses are the same or neighbours
  uint32_t accesses = 0;       // the active lanes, or if coalesced the fours that have one
  uint32_t lookups = 0;        // for each group of lanes that goes through together, its different lines
  uint32_t tag_conflicts = 0;  // cycles lost to lines in one bank of tags, or to atomics on one address
  uint32_t cycles = 0;

  Coalescing& operator+=(const Coalescing& other) {
    coalesced = other.coalesced;
    accesses += other.accesses;
    lookups += other.lookups;
    tag_conflicts += other.tag_conflicts;
    cycles += other.cycles;
    return *this;
  }
};

// Appends the access's requests.
[[gnu::noinline]] Coalescing coalesce(const execute::Access& access, const Hardware& hardware,
                                      std::vector<Request>& requests);

}  // namespace aqlprof::sim::model
