// The silicon that a simulated GPU stands for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace aqlprof::sim::gpu {

// The sizes and speeds that differ between chips of one design.
struct Capacities {
  uint32_t waves_per_simd = 10;
  uint32_t vgpr_kib = 64;  // of a SIMD
  uint32_t lds_kib = 64;   // of a CU
  uint32_t l1_kib = 16;
  uint32_t clock_mhz = 1700;
  // These are each XCC's.
  uint32_t l2_kib = 4096;
  uint32_t l2_channels = 16;
  uint32_t memory_gb_per_s = 512;
};

struct Silicon {
  std::string target;  // such as "gfx90a"
  uint32_t xccs = 1;
  uint32_t engines_per_xcc = 1;
  uint32_t arrays_per_engine = 1;
  // The active CUs of each array, a bit each (a WGP is two bits). XCC by XCC, then engine by engine.
  std::vector<uint32_t> cu_masks;
  // Every counter reads 0, as on an RDNA chip whose power level is `auto`.
  bool counters_gated = false;
  Capacities capacities{};
};

// Where a counter is. Levels that its block does not have are 0.
struct Place {
  uint32_t xcc = 0;
  uint32_t engine = 0;  // within the XCC
  uint32_t array = 0;
  uint32_t wgp = 0;
  uint32_t instance = 0;

  bool operator==(const Place&) const = default;
};

}  // namespace aqlprof::sim::gpu
