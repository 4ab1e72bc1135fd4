#include "simulator/launch/provenance.h"

#include <array>
#include <stdexcept>

#include "simulator/gpu/pattern.h"
#include "simulator/model/events.h"

namespace aqlprof::sim {

Provenance provenance_of(std::string_view target, std::string_view block, uint32_t event, bool executed) try {
  const gpu::Target& family = gpu::find_target(target);
  const gpu::Block* known = gpu::find_block(family.generation, block);
  if (known == nullptr) return Provenance::kNotModelled;
  if (!executed) {
    return known->id == gpu::kSqBlock && event == gpu::kSqWaves ? Provenance::kCounted : Provenance::kPattern;
  }
  if (gpu::accumulation_factor(family, *known, event) != 0) return Provenance::kEstimated;
  const model::Event* found = model::find_event(family, known->name, event);
  if (found == nullptr) return Provenance::kNotModelled;
  return found->stat < model::kFirstEstimate ? Provenance::kCounted : Provenance::kEstimated;
} catch (const std::invalid_argument&) {
  return Provenance::kNotModelled;
}

std::string_view name_of(Provenance provenance) {
  constexpr std::array kNames = {"counted", "estimated", "not modelled", "pattern"};
  return kNames.at(static_cast<size_t>(provenance));
}

}  // namespace aqlprof::sim
