// Which parts a chip has, and where its waves run.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/gpu/blocks.h"
#include "simulator/gpu/silicon.h"

namespace aqlprof::sim::gpu {

inline constexpr uint32_t kSimds = 4;  // of a processor

// What waves are dealt to: a CU on gfx9, and a WGP from gfx10 on.
struct Processor {
  uint32_t array;
  uint32_t number;  // within the array, fused-off ones included

  bool operator==(const Processor&) const = default;
};

class Floorplan {
 public:
  // Throws std::invalid_argument for a target or a shape that cannot be modelled.
  explicit Floorplan(const Silicon& silicon);

  const Silicon& silicon() const { return silicon_; }
  const Target& target() const { return target_; }
  Generation generation() const { return target_.generation; }

  uint32_t cu_mask(const Place& array) const;
  bool has_wgp(const Place& wgp) const;
  // False for an instance that the chip lacks, which reads 0.
  bool has(const Block& block, const Place& place) const;
  // The active ones, in the order in which they get waves.
  const std::vector<Processor>& processors(const Place& engine) const { return at(engine).processors; }

  // A dispatch's waves are dealt in turn to the engines that have a CU, and by each to its processors.
  uint64_t waves_on_engine(const Place& engine, uint64_t waves) const;
  uint64_t waves_on_wgp(const Place& wgp, uint64_t waves) const;

 private:
  struct Engine {
    uint32_t turn;  // among the active engines
    std::vector<Processor> processors;
  };

  const Engine& at(const Place& place) const {
    return engines_[place.xcc * silicon_.engines_per_xcc + place.engine];
  }

  Silicon silicon_;
  const Target& target_;
  std::vector<Engine> engines_;
  uint32_t active_engines_ = 0;
};

}  // namespace aqlprof::sim::gpu
