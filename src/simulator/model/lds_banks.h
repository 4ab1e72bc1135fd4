// How many cycles the LDS takes for an access.
#pragma once

#include <cstdint>

#include "simulator/execute/events.h"
#include "simulator/model/hardware.h"

namespace aqlprof::sim::model {

struct LdsCost {
  uint32_t passes = 0;             // if nothing conflicts
  uint32_t bank_conflicts = 0;     // more cycles, for different words in one bank
  uint32_t address_conflicts = 0;  // more cycles, for atomics on one word

  uint32_t cycles() const { return passes + bank_conflicts + address_conflicts; }
};

LdsCost lds_cost(const execute::Access& access, uint32_t wave_size, const Hardware& hardware);

}  // namespace aqlprof::sim::model
