// How many of each unit a GPU has, and which of them are fused off.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace aqlprof::hw {

// The driver's bitmap of active CUs: array a of engine s is at [s % 4][a + 2 * (s / 4)].
using CuBitmap = std::array<std::array<uint32_t, 4>, 4>;

struct Topology {
  uint32_t xccs = 0;
  uint32_t engines = 0;  // over all XCCs, like the CUs
  uint32_t arrays_per_engine = 0;
  uint32_t compute_units = 0;
  CuBitmap active_cus{};  // all zero if unknown: then nothing counts as fused off

  bool operator==(const Topology&) const = default;

  uint32_t engines_per_xcc() const { return engines / xccs; }
  uint32_t cus_per_array() const;
  // Places for a WGP in each array, whether or not the WGP is active.
  uint32_t wgp_slots() const;

  bool knows_active_cus() const { return active_cus != CuBitmap{}; }
  bool has_engine(uint32_t engine) const;
  bool has_array(uint32_t engine, uint32_t array) const { return cus_of(engine, array) != 0; }
  bool has_wgp(uint32_t engine, uint32_t array, uint32_t wgp) const {
    return (cus_of(engine, array) >> 2 * wgp & 3) != 0;
  }

  // Whether the bitmap's bits lie inside the arrays, and are as many as the CUs.
  bool bitmap_fits() const;
  // Throws, with the reason, if no chip of the target can be built this way.
  void check(std::string_view target, uint32_t max_xccs, uint32_t max_engines_per_xcc) const;

 private:
  uint32_t cus_of(uint32_t engine, uint32_t array) const {
    return knows_active_cus() ? active_cus[engine % 4][array + 2 * (engine / 4)] : UINT32_MAX;
  }
};

}  // namespace aqlprof::hw
