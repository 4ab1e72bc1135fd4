#include "simulator/gpu/floorplan.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace aqlprof::sim::gpu {
namespace {

// The widths of PRED_EXEC's mask, of GRBM_GFX_INDEX and of the trace tokens set these limits.
constexpr uint32_t kMaxXccs = 8;
constexpr uint32_t kMaxEngines = 16;
constexpr uint32_t kMaxArrays = 2;
constexpr uint32_t kMaxCusPerArray = 16;

void check_shape(const Silicon& silicon) {
  const auto check = [&](const char* what, uint32_t count, uint32_t most) {
    if (count >= 1 && count <= most) return;
    throw std::invalid_argument(
        fmt::format("{}: the simulator models 1 to {} {}, not {}", silicon.target, most, what, count));
  };
  check("XCCs", silicon.xccs, kMaxXccs);
  check("engines per XCC", silicon.engines_per_xcc, kMaxEngines);
  check("arrays per engine", silicon.arrays_per_engine, kMaxArrays);
  const uint32_t arrays = silicon.xccs * silicon.engines_per_xcc * silicon.arrays_per_engine;
  if (silicon.cu_masks.size() != arrays) {
    throw std::invalid_argument(
        fmt::format("{}: {} CU masks for {} arrays", silicon.target, silicon.cu_masks.size(), arrays));
  }
  check("CUs per array", std::bit_width(std::ranges::max(silicon.cu_masks)), kMaxCusPerArray);
}

uint64_t share_of(uint64_t total, uint64_t turn, uint64_t takers) {
  return total / takers + (turn < total % takers ? 1 : 0);
}

}  // namespace

Floorplan::Floorplan(const Silicon& silicon) : silicon_(silicon), target_(find_target(silicon.target)) {
  check_shape(silicon_);
  for (uint32_t xcc = 0; xcc < silicon_.xccs; ++xcc) {
    for (uint32_t number = 0; number < silicon_.engines_per_xcc; ++number) {
      Engine& engine = engines_.emplace_back(Engine{active_engines_, {}});
      for (uint32_t array = 0; array < silicon_.arrays_per_engine; ++array) {
        for (uint32_t slot = 0; slot < kMaxCusPerArray; ++slot) {
          const Place place{xcc, number, array, slot};
          const bool active = generation() == Generation::kGfx9 ? cu_mask(place) >> slot & 1 : has_wgp(place);
          if (active) engine.processors.push_back({array, slot});
        }
      }
      if (!engine.processors.empty()) ++active_engines_;
    }
  }
}

uint32_t Floorplan::cu_mask(const Place& array) const {
  const uint32_t engine = array.xcc * silicon_.engines_per_xcc + array.engine;
  return silicon_.cu_masks[engine * silicon_.arrays_per_engine + array.array];
}

bool Floorplan::has_wgp(const Place& wgp) const {
  return wgp.wgp < kMaxCusPerArray / 2 && (cu_mask(wgp) >> 2 * wgp.wgp & 3) != 0;
}

bool Floorplan::has(const Block& block, const Place& place) const {
  if (block.level == Level::kWgp && !has_wgp(place)) return false;
  if (block.level == Level::kIoDie) return place.instance < kIoDies;
  if (block.instances == kUnindexed) return place.instance == block.first_instance;
  if (block.instances == kOnePerCu) return place.instance < 32 && cu_mask(place) >> place.instance & 1;
  return place.instance < block.instances;
}

uint64_t Floorplan::waves_on_engine(const Place& engine, uint64_t waves) const {
  return processors(engine).empty() ? 0 : share_of(waves, at(engine).turn, active_engines_);
}

uint64_t Floorplan::waves_on_wgp(const Place& wgp, uint64_t waves) const {
  const std::vector<Processor>& all = processors(wgp);
  for (size_t turn = 0; turn < all.size(); ++turn) {
    if (all[turn].array == wgp.array && all[turn].number == wgp.wgp) {
      return share_of(waves_on_engine(wgp, waves), turn, all.size());
    }
  }
  return 0;
}

}  // namespace aqlprof::sim::gpu
