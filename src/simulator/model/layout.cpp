#include "simulator/model/layout.h"

#include <algorithm>

namespace aqlprof::sim::model {
namespace {

constexpr uint32_t kBarriersPerCu = 16;
constexpr uint32_t kMostGfx9Slots = 10;  // that its trace tokens have room for
constexpr uint32_t kLdsGranule = 512;
constexpr uint32_t kVgprGranules = 64;  // in a SIMD's file

// Fields of COMPUTE_PGM_RSRC1.
constexpr uint32_t kVgprBlocksMask = 0x3F;
constexpr uint32_t kWgpMode = 1U << 29;

uint32_t groups_of(uint64_t amount, uint64_t size) { return (amount + size - 1) / size; }

}  // namespace

Layout::Layout(const gpu::Floorplan& plan, const execute::Launch& launch)
    : plan_(plan), hardware_(plan.target().design), launch_(launch) {
  const auto [x, y, z] = launch.workgroup;
  waves_ = std::max(groups_of(uint64_t{x} * y * z, wave_size()), 1U);
  const bool in_one_cu = hardware_.rdna && (launch.kernel.rsrc1 & kWgpMode) == 0;
  simds_ = in_one_cu ? gpu::kSimds / 2 : gpu::kSimds;
  add_seats();
  fit_workgroups();
}

void Layout::add_seats() {
  uint32_t scalar_caches = 0;
  first_seats_.push_back(0);
  for (uint32_t engine = 0; engine < plan_.silicon().engines_per_xcc; ++engine) {
    for (uint32_t xcc = 0; xcc < plan_.silicon().xccs; ++xcc) {
      uint32_t turn = 0;
      for (const auto [array, number] : plan_.processors({xcc, engine})) {
        if (turn++ % hardware_.processors_per_scalar_cache == 0) ++scalar_caches;
        const uint32_t index = seats_.size();
        seats_.push_back({{xcc, engine, array, number}, index, engines(), scalar_caches - 1});
      }
      if (turn != 0) first_seats_.push_back(seats_.size());
    }
  }
}

void Layout::fit_workgroups() {
  const uint32_t lanes = wave_size();
  const gpu::Design design = plan_.target().design;
  const uint32_t block = lanes == 32 || (!hardware_.rdna && design >= gpu::Design::kCdna2) ? 8 : 4;
  const uint32_t vgpr_bytes = ((launch_.kernel.rsrc1 & kVgprBlocksMask) + 1) * block * lanes * 4;
  const uint32_t by_vgprs =
      kVgprGranules / groups_of(vgpr_bytes, capacities().vgpr_kib * 1024 / kVgprGranules);
  const uint32_t slots = std::min(capacities().waves_per_simd, hardware_.rdna ? UINT32_MAX : kMostGfx9Slots);
  if (by_vgprs < slots) limit_ = kOutOfVgprs;
  // A workgroup that is too large for the chip is given room all the same.
  waves_per_simd_ = std::max(std::min(by_vgprs, slots), groups_of(waves_, simds_));
  workgroups_per_seat_ = waves_per_simd_ * gpu::kSimds / waves_;

  const auto restrict_to = [&](uint32_t most, Stat limit) {
    if (most >= workgroups_per_seat_) return;
    workgroups_per_seat_ = std::max(most, 1U);
    limit_ = limit;
  };
  const uint32_t cus = hardware_.cus_per_processor;
  if (waves_ > 1) restrict_to(cus * kBarriersPerCu, kOutOfBarriers);
  if (launch_.lds_bytes == 0) return;
  restrict_to(cus * capacities().lds_kib * 1024 / kLdsGranule / groups_of(launch_.lds_bytes, kLdsGranule),
              kOutOfLds);
}

std::span<const Seat> Layout::seats_of(uint32_t engine) const {
  return std::span(seats_).subspan(first_seats_[engine], first_seats_[engine + 1] - first_seats_[engine]);
}

Placement Layout::place(uint64_t workgroup) const {
  const std::span<const Seat> seats = seats_of(workgroup % engines());
  const uint64_t on_engine = workgroup / engines();
  return {seats[on_engine % seats.size()], on_engine / seats.size()};
}

uint32_t Layout::simd_of(const Placement& placement, uint32_t wave) const {
  const uint32_t sides = gpu::kSimds / simds_;
  return placement.turn % sides * simds_ + (placement.turn / sides * waves_ + wave) % simds_;
}

uint64_t Layout::scratch_of(const Placement& placement, uint32_t wave) const {
  const uint64_t room = placement.turn % workgroups_per_seat_ * seats_.size() + placement.seat.index;
  return execute::kScratchAperture + (room * waves_ + wave) * wave_scratch();
}

}  // namespace aqlprof::sim::model
