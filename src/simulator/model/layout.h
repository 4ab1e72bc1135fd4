// Where a dispatch's workgroups and waves go, and how many fit at once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulator/execute/executor.h"
#include "simulator/gpu/floorplan.h"
#include "simulator/model/hardware.h"
#include "simulator/model/stats.h"

namespace aqlprof::sim::model {

// A processor: a CU on gfx9, and a WGP later.
struct Seat {
  gpu::Place place;  // its number is in `wgp`, even on gfx9
  uint32_t index;    // in Layout::seats
  uint32_t engine;   // among those that have a CU
  uint32_t scalar_cache;

  gpu::Processor processor() const { return {place.array, place.wgp}; }
};

struct Placement {
  const Seat& seat;
  uint64_t turn;  // how many workgroups have had the seat before
};

// It never changes, so that all threads can ask it.
class Layout {
 public:
  Layout(const gpu::Floorplan& plan, const execute::Launch& launch);

  const gpu::Floorplan& plan() const { return plan_; }
  const gpu::Capacities& capacities() const { return plan_.silicon().capacities; }
  const Hardware& hardware() const { return hardware_; }
  const execute::Launch& launch() const { return launch_; }

  uint64_t entry() const { return launch_.kernel_address + launch_.kernel.entry_offset; }
  uint32_t wave_size() const { return hardware_.rdna ? launch_.kernel.wave_size() : 64; }

  // Engine by engine.
  const std::vector<Seat>& seats() const { return seats_; }
  uint32_t engines() const { return first_seats_.size() - 1; }
  std::span<const Seat> seats_of(uint32_t engine) const;

  // Workgroups are dealt in turn to the XCCs, by each to its engines, and by each to its processors.
  Placement place(uint64_t workgroup) const;
  // Waves take turns on the SIMDs that their workgroup may use.
  uint32_t simd_of(const Placement& placement, uint32_t wave) const;
  // Which of its processor's CUs has this SIMD.
  uint32_t cu_of(uint32_t simd) const { return simd * hardware_.cus_per_processor / gpu::kSimds; }

  // Where a wave's scratch is. It is used again by the wave that takes its place.
  uint64_t scratch_of(const Placement& placement, uint32_t wave) const;
  uint64_t scratch_bytes() const { return wave_scratch() * waves_ * workgroups_per_seat_ * seats_.size(); }

  uint32_t waves_per_simd() const { return waves_per_simd_; }
  uint32_t workgroups_per_seat() const { return workgroups_per_seat_; }
  // What a full processor has run out of: one of kOutOfSlots, kOutOfVgprs, kOutOfLds and kOutOfBarriers.
  Stat limit() const { return limit_; }

 private:
  uint64_t wave_scratch() const { return (uint64_t{launch_.scratch_bytes} + 3) / 4 * 4 * wave_size(); }
  void add_seats();
  void fit_workgroups();

  const gpu::Floorplan& plan_;
  Hardware hardware_;
  execute::Launch launch_;
  std::vector<Seat> seats_;
  std::vector<uint32_t> first_seats_;  // of each engine, and of none after the last
  uint32_t waves_;                     // of a whole workgroup
  uint32_t simds_;                     // that a workgroup may use
  uint32_t waves_per_simd_ = 0;
  uint32_t workgroups_per_seat_ = 0;
  Stat limit_ = kOutOfSlots;
};

}  // namespace aqlprof::sim::model
