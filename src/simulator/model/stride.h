// Finds the usual patterns of addresses, which need no look at each lane.
#pragma once

#include <bit>
#include <cstdint>

#include "simulator/execute/events.h"

namespace aqlprof::sim::model {

// Whether the active lanes are the first few, and each one's address is this much after that of the one
// before.
inline bool has_stride(const execute::Access& access, uint64_t stride) {
  if ((access.lanes & (access.lanes + 1)) != 0) return false;
  const size_t count = std::bit_width(access.lanes);
  if (count > 1 && access.addresses[1] - access.addresses[0] != stride) return false;
  uint64_t strays = 0;
  for (size_t lane = 1; lane < count; ++lane)
    strays |= (access.addresses[lane] - access.addresses[lane - 1]) ^ stride;
  return strays == 0;
}

}  // namespace aqlprof::sim::model
