#include "simulator/gpu/waves.h"

#include <algorithm>

#include "simulator/gpu/host.h"

namespace aqlprof::sim::gpu {

uint64_t count_waves(const Dispatch& dispatch) {
  if (dispatch.wave_size == 0 || std::ranges::count(dispatch.workgroup, 0) != 0) {
    throw Fault("a dispatch has a workgroup or a wave of size 0");
  }
  uint64_t waves = 0;
  // In each dimension a workgroup is either whole or the remainder: eight shapes in all.
  for (uint32_t partial = 0; partial < 8; ++partial) {
    uint64_t groups = 1;
    uint64_t items = 1;
    for (uint32_t axis = 0; axis < 3; ++axis) {
      const uint32_t grid = dispatch.grid[axis];
      const uint32_t size = dispatch.workgroup[axis];
      if (partial >> axis & 1) {
        items *= grid % size;
      } else {
        items *= size;
        groups *= grid / size;
      }
    }
    waves += groups * ((items + dispatch.wave_size - 1) / dispatch.wave_size);
  }
  return waves;
}

}  // namespace aqlprof::sim::gpu
