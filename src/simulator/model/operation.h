// An instruction whose time depends on more than its own wave.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/execute/waits.h"

namespace aqlprof::sim::model {

struct Operation {
  enum class Kind : uint8_t { kScalarLoad, kLoad, kStore, kAtomic, kInvalidate, kLds, kWait, kBarrier, kEnd };

  uint64_t issue = 0;  // by the wave's IssueClock
  Kind kind = Kind::kWait;
  bool returns_data = false;
  bool bypasses_l1 = false;
  bool streams = false;
  uint8_t joined = 0;  // this and `left` are as in execute::Waits
  std::array<uint8_t, execute::Waits::kQueues> left{};
  uint16_t requests = 0;
  uint16_t address_cycles = 0;
  uint16_t lds_cycles = 0;
};

}  // namespace aqlprof::sim::model
