// How an instruction takes part in the counters of outstanding memory operations.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>

#include "isa/syntax.h"
#include "simulator/execute/architecture.h"

namespace aqlprof::sim::execute {

// A bit for each register. An accumulator shares that of the vector register of its number.
using RegisterSet = std::bitset<384>;
RegisterSet register_set(uint16_t first, uint16_t count);

// A wave's outstanding operations are in four queues, whichever counters its generation has. Each completes
// in order, but for the scalar one, so that only a wait for all of that one tells anything.
struct Waits {
  enum Queue : uint8_t {
    kLoads,   // of vector memory; on gfx9, its stores too
    kStores,  // and atomics that return nothing
    kLds,
    kScalar,
    kQueues
  };
  static constexpr uint8_t kAny = UINT8_MAX;

  bool joins(Queue queue) const { return (joined >> queue & 1) != 0; }

  uint8_t joined = 0;    // a bit for each queue that it adds an operation to; a flat instruction has two
  bool is_wait = false;  // then it waits until no more than `left` are in each queue
  std::array<uint8_t, kQueues> left{kAny, kAny, kAny, kAny};
  bool loads_half = false;  // it leaves half of its register as it is
  uint8_t lds_depth = 63;   // a wave stalls rather than have more in that queue; the others hold 63
  RegisterSet named;
  RegisterSet loaded;  // its first operand, if it joins a queue
};

Waits waits_of(std::span<const isa::Syntax> parts, const Architecture& architecture);

}  // namespace aqlprof::sim::execute
