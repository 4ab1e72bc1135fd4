#include "profiler/metrics/gaps.h"

#include <algorithm>
#include <iterator>

namespace aqlprof::metrics {
namespace {

constexpr uint32_t kEveryCu = UINT32_MAX;

// The CUs of its array that a place stands for.
uint32_t cus_at(const Block& block, const Coordinates& place) {
  const int32_t instance = place[kInstance];
  if (place[kWgp] != kAbsent) return 3U << 2 * place[kWgp];
  if (block.numbering == Numbering::kByCu) return 1U << instance;
  if (block.numbering == Numbering::kByWgp)
    return instance % 4 < 2 ? 1U << (instance / 4 * 2 + instance % 4) : 0;
  return kEveryCu;
}

// Those of the place's array, or of its whole engine if it stands for that.
uint32_t active_cus(const Topology& topology, const Block& block, const Coordinates& place) {
  const uint32_t arrays = topology.arrays_per_se;
  const size_t first = size_t{arrays} * place[kShaderEngine];
  if (place[kXcc] > 0 || first + arrays > topology.cu_masks.size()) return kEveryCu;
  const bool is_whole_engine = place[kShaderArray] == kAbsent && block.numbering == Numbering::kOwn;
  if (!is_whole_engine) return topology.cu_masks[first + std::max(place[kShaderArray], 0)];
  return *std::max_element(&topology.cu_masks[first], &topology.cu_masks[first] + arrays);
}

}  // namespace

Gaps find_gaps(const CounterBlocks& gpu, const Counter& counter, const Places& places) {
  if (places[0][kShaderEngine] == kAbsent) return {};
  const Topology& topology = gpu.topology();
  const Block& block = gpu.block(counter.block);
  Gaps gaps;
  std::copy_if(places.begin(), places.end(), std::back_inserter(gaps.known), [&](const Coordinates& place) {
    return (cus_at(block, place) & active_cus(topology, block, place)) == 0;
  });

  const uint32_t cus = (topology.cu_count + topology.xcc_count - 1) / topology.xcc_count;
  if (places[0][kWgp] != kAbsent) {
    gaps.units_per_xcc = (cus + 1) / 2 * (counter.instance ? 1 : block.instances);
  } else if (block.numbering == Numbering::kByCu && !counter.instance) {
    gaps.units_per_xcc = cus;
  }
  return gaps;
}

}  // namespace aqlprof::metrics
