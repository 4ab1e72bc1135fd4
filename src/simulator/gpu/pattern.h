// The activity of a dispatch whose kernel is not executed. Apart from its waves, it is made up.
#pragma once

#include <cstdint>

#include "simulator/gpu/activity.h"

namespace aqlprof::sim::gpu {

inline constexpr uint32_t kSqAccumPrev = 1;
inline constexpr uint32_t kSqWaves = 4;

class Pattern final : public Activity {
 public:
  Pattern(const Floorplan& plan, uint64_t waves) : plan_(plan), waves_(waves) {}

  // For SQ_WAVES, the waves that ran at that place. For any other event, all the waves plus a number whose
  // hexadecimal digits say who counted: BB'EEEXSAII for block id + 1, event, XCC, engine, array, and
  // instance + 4 * WGP.
  uint64_t count(const Block& block, uint32_t event, const Place& place,
                 const Increment& before) const override;
  std::unique_ptr<WaveSource> trace(const Place& engine) override;

 private:
  const Floorplan& plan_;
  uint64_t waves_;
};

// An accumulating SQ event adds this many times what the counter before it adds. 0 for other events.
uint64_t accumulation_factor(const Target& target, const Block& block, uint32_t event);

}  // namespace aqlprof::sim::gpu
