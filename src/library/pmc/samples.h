// The result buffer -> samples, and a sample's id -> the place that counted it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "library/pmc/plan.h"

namespace aqlprof::pmc {

// Calls `visit(counter)` for each counter that an XCC reports, in order, while it returns true. With
// `hubs_apart`, the hubs' counters come first, and with XCC 0 only.
bool for_each_reported(const Plan& plan, uint32_t xcc, bool hubs_apart, auto&& visit) {
  if (hubs_apart && xcc == 0) {
    for (const Counter& counter : plan.counters()) {
      if (counter.in_hub() && !visit(counter)) return false;
    }
  }
  for (const Counter& counter : plan.counters()) {
    if (counter.role != Counter::kHidden && !(hubs_apart && counter.in_hub()) && !visit(counter))
      return false;
  }
  return true;
}

// The samples of the aqlprofile_* API, listed flat so that a walk costs little more than its visits.
class SampleList {
 public:
  explicit SampleList(const Plan& plan);

  // Calls `visit(event, id, value)` while it returns true. What no read stores must be zero in `results`.
  void for_each(const uint64_t* results, auto visit) const {
    std::span<const Sample> reported(samples_.get(), count_);
    for (uint64_t xcc = 0; xcc < xccs_; ++xcc, results += xcc_samples_) {
#pragma GCC unroll 8
      for (const Sample& sample : reported) {
        if (!visit(sample.event, sample.id + xcc * sample.ids_per_xcc, results[sample.position])) return;
      }
      if (xcc == 0) reported = reported.subspan(reported_once_);
    }
  }

  size_t size() const { return reported_once_ + size_t{xccs_} * (count_ - reported_once_); }
  // Stores the values alone, in the same order.
  void copy_values(const uint64_t* results, uint64_t* values) const;

 private:
  // As it is on XCC 0.
  struct Sample {
    Event event;
    uint16_t id, ids_per_xcc;
    uint32_t position;
  };

  std::unique_ptr<Sample[]> samples_;
  uint32_t count_, reported_once_, xccs_, xcc_samples_;
  bool lists_whole_buffer_;  // in order, with nothing hidden
};

// Where a sample was counted.
struct Origin {
  uint32_t xcc, instance;
  uint32_t place;  // among the block's
};

// A unique id is (xcc * reported instances + instance) * places + place.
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
