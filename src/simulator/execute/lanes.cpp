#include "simulator/execute/lanes.h"

#include <cstring>

namespace aqlprof::sim::execute {

AQLPROF_VECTORISED void spread_mask(uint64_t mask, Row& row) {
  for (size_t first = 0; first < kMostLanes; first += 32) {
    const auto half = static_cast<uint32_t>(mask >> first);
    for (uint32_t lane = 0; lane < 32; ++lane) row[first + lane] = half >> lane & 1;
  }
}

AQLPROF_VECTORISED uint64_t gather_mask(const Row& row, uint32_t wave_size) {
  uint64_t mask = 0;
  for (size_t first = 0; first < wave_size; first += 32) {
    uint32_t half = 0;
    for (uint32_t lane = 0; lane < 32; ++lane) half |= row[first + lane] << lane;
    mask |= uint64_t{half} << first;
  }
  return mask;
}

AQLPROF_VECTORISED void blend(Row& to, const Row& from, uint64_t lanes) {
  for (size_t first = 0; first < kMostLanes; first += 32) {
    const auto half = static_cast<uint32_t>(lanes >> first);
    if (half == ~0U) {
      for_lanes(32, [&](size_t lane) { to[first + lane] = from[first + lane]; });
    } else if (half != 0) {
      for_lanes(32, [&](size_t lane) {
        const uint32_t kept = (half >> static_cast<uint32_t>(lane) & 1) - 1;
        to[first + lane] = (to[first + lane] & kept) | (from[first + lane] & ~kept);
      });
    }
  }
}

}  // namespace aqlprof::sim::execute
