#include "library/hw/topology.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::hw {
namespace {

constexpr uint32_t kMaxArrays = 4;
constexpr uint32_t kMaxCusPerArray = 32;
constexpr uint32_t kBitmapEngines = 8;
constexpr uint32_t kBitmapArrays = 2;

uint32_t divide_up(uint32_t total, uint32_t parts) { return (total + parts - 1) / parts; }

}  // namespace

uint32_t Topology::cus_per_array() const { return divide_up(compute_units, engines * arrays_per_engine); }

uint32_t Topology::wgp_slots() const {
  if (!knows_active_cus()) return std::max(1U, divide_up(compute_units / 2, engines * arrays_per_engine));
  uint32_t anywhere = 0;
  for (const auto& row : active_cus) {
    for (const uint32_t cus : row) anywhere |= cus;
  }
  return divide_up(std::bit_width(anywhere), 2);
}

bool Topology::has_engine(uint32_t engine) const {
  return has_array(engine, 0) || (arrays_per_engine > 1 && has_array(engine, 1));
}

bool Topology::bitmap_fits() const {
  if (engines > kBitmapEngines || arrays_per_engine > kBitmapArrays) return false;
  uint32_t inside = 0;
  uint32_t anywhere = 0;
  for (uint32_t engine = 0; engine < kBitmapEngines; ++engine) {
    for (uint32_t array = 0; array < kBitmapArrays; ++array) {
      const int count = std::popcount(cus_of(engine, array));
      anywhere += count;
      if (engine < engines && array < arrays_per_engine) inside += count;
    }
  }
  return inside == compute_units && anywhere == compute_units;
}

void Topology::check(std::string_view target, uint32_t max_xccs, uint32_t max_engines_per_xcc) const {
  const auto require = [&](bool holds, const auto&... rule) {
    if (holds) return;
    throw std::runtime_error(text(target, ": ", xccs, " XCCs, ", engines, " shader engines, ",
                                  arrays_per_engine, " arrays per engine and ", compute_units,
                                  " CUs is an impossible topology: ", rule...));
  };
  require(xccs >= 1 && xccs <= max_xccs, "it needs at least 1 XCC, and can have ", max_xccs);
  require(engines >= xccs && engines % xccs == 0, "each XCC needs the same number of engines, at least 1");
  require(engines_per_xcc() <= max_engines_per_xcc, "an XCC has at most ", max_engines_per_xcc, " engines");
  require(arrays_per_engine >= 1 && arrays_per_engine <= kMaxArrays, "an engine has 1 to ", kMaxArrays,
          " arrays");
  require(compute_units >= engines, "there are fewer CUs than engines");
  require(compute_units <= engines * arrays_per_engine * kMaxCusPerArray, "an array has at most ",
          kMaxCusPerArray, " CUs");
  require(!knows_active_cus() || bitmap_fits(), "the bitmap of active CUs does not match these counts");
}

}  // namespace aqlprof::hw
