// GRBM_GFX_INDEX steers register accesses to one engine, array and instance, or to all of them.
#pragma once

#include <cstdint>
#include <optional>

#include "library/hw/registers.h"

namespace aqlprof::hw {

// A part that is left out is broadcast to.
struct Destination {
  std::optional<uint32_t> engine, array, instance;
};

// Each WGP takes four instance numbers.
constexpr uint32_t kInstancesPerWgp = 4;

inline uint32_t grbm_index(const Register& index, const Destination& to) {
  return index.encode_known({
      {"SE_INDEX", to.engine.value_or(0)},
      {"SE_BROADCAST_WRITES", !to.engine},
      // gfx9 calls an array SH.
      {"SA_INDEX", to.array.value_or(0)},
      {"SH_INDEX", to.array.value_or(0)},
      {"SA_BROADCAST_WRITES", !to.array},
      {"SH_BROADCAST_WRITES", !to.array},
      {"INSTANCE_INDEX", to.instance.value_or(0)},
      {"INSTANCE_BROADCAST_WRITES", !to.instance},
  });
}

}  // namespace aqlprof::hw
