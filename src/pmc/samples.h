// The result buffer -> samples, and a sample's id -> the place that counted it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "pmc/plan.h"

namespace aqlprof::pmc {

// Calls `visit(counter, xcc, position)` for each reported counter on each XCC, while it returns true. The
// counter's samples, one for each of its block's places, start at that position in the results.
void for_each_series(const Plan& plan, auto&& visit) {
  for (uint32_t xcc = 0; xcc < plan.chip().topology.xccs; ++xcc) {
    for (const Counter& counter : plan.counters()) {
      if (counter.role == Counter::kHidden || (xcc != 0 && counter.in_hub())) continue;
      if (!visit(counter, xcc, plan.position(counter, xcc))) return;
    }
  }
}

// Where a sample was counted.
struct Origin {
  uint32_t xcc, instance;
  uint32_t place;  // among the block's
};

// The id that the aqlprofile_* API gives a sample.
inline uint64_t sample_id(const hw::Block& block, const Origin& origin) {
  return (uint64_t{origin.xcc} * block.reported_instances + origin.instance) * block.places.size() +
         origin.place;
}
Origin origin_of(const hw::Block& block, uint32_t event_instance, uint64_t sample_id);

enum Dimension : int { kXcd, kAid, kSe, kSa, kWgp, kInstance };
constexpr std::array kDimensionNames{"XCD", "AID", "SE", "SA", "WGP", "INSTANCE"};

struct Coordinate {
  Dimension dimension;
  uint32_t at, extent;
};

// The last one changes fastest from sample to sample.
class Coordinates {
 public:
  // Throws if the chip has no such place.
  Coordinates(const hw::Chip& chip, const hw::Block& block, const Origin& origin);

  std::span<const Coordinate> all() const { return {coordinates_.data(), count_}; }

 private:
  std::array<Coordinate, kDimensionNames.size()> coordinates_{};
  size_t count_ = 0;
};

}  // namespace aqlprof::pmc
