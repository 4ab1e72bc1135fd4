// The silicon that a simulated GPU stands for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace aqlprof::sim::gpu {

struct Silicon {
  std::string target;  // such as "gfx90a"
  uint32_t xccs = 1;
  uint32_t engines_per_xcc = 1;
  uint32_t arrays_per_engine = 1;
  // The active CUs of each array, a bit each (a WGP is two bits). XCC by XCC, then engine by engine.
  std::vector<uint32_t> cu_masks;
  // Every counter reads 0, as on an RDNA chip whose power level is `auto`.
  bool counters_gated = false;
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
