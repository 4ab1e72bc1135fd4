// How many waves a dispatch launches.
#pragma once

#include <array>
#include <cstdint>

namespace aqlprof::sim::gpu {

struct Dispatch {
  std::array<uint32_t, 3> grid{1, 1, 1};  // in work-items
  std::array<uint32_t, 3> workgroup{1, 1, 1};
  uint32_t wave_size = 64;
};

// Workgroups at the grid's edges may be partial. Throws a Fault for a workgroup or wave of size 0.
uint64_t count_waves(const Dispatch& dispatch);

}  // namespace aqlprof::sim::gpu
