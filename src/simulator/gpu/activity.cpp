#include "simulator/gpu/activity.h"

namespace aqlprof::sim::gpu {
namespace {

constexpr uint32_t kSqAccumPrev = 1;
constexpr uint32_t kSqWaves = 4;

}  // namespace

bool is_present(const Floorplan& plan, const Block& block, const Place& place) {
  if (block.level == Level::kWgp && !plan.has_wgp(place)) return false;
  if (block.level == Level::kIoDie) return place.instance < kIoDies;
  if (block.instances == kUnindexed) return place.instance == block.first_instance;
  if (block.instances == kOnePerCu) return place.instance < 32 && plan.cu_mask(place) >> place.instance & 1;
  return place.instance < block.instances;
}

uint64_t activity(const Floorplan& plan, const Block& block, uint32_t event, const Place& place,
                  uint64_t waves) {
  if (block.id == kSqBlock && event == kSqWaves) {
    return block.level == Level::kWgp ? plan.waves_on_wgp(place, waves) : plan.waves_on_engine(place, waves);
  }
  const uint32_t where =
      place.xcc << 16 | place.engine << 12 | place.array << 8 | (place.wgp * 4 + place.instance);
  return (uint64_t{block.id + 1} << 32 | event << 20 | where) + waves;
}

uint64_t accumulation_factor(const Target& target, const Block& block, uint32_t event) {
  if (block.id != kSqBlock) return 0;
  // One kind samples every fourth cycle, and the other every cycle.
  if (event == kSqAccumPrev) return 2;
  return event == target.accum_prev_hires ? 8 : 0;
}

}  // namespace aqlprof::sim::gpu
