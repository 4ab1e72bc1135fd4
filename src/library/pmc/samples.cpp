#include "library/pmc/samples.h"

#include <algorithm>
#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::pmc {

SampleList::SampleList(const Plan& plan)
    : samples_(std::make_unique_for_overwrite<Sample[]>(plan.xcc_samples() + plan.hub_samples())),
      reported_once_(plan.chip().topology.xccs > 1 ? plan.hub_samples() : 0),
      xccs_(plan.chip().topology.xccs),
      xcc_samples_(plan.xcc_samples()) {
  Sample* next = samples_.get();
  for_each_reported(plan, 0, reported_once_ != 0, [&](const Counter& counter) {
    if (counter.role == Counter::kSpecial) return true;
    const Event event = counter.event;
    const uint32_t places = counter.block->place_count;
    const uint16_t ids_per_xcc = counter.block->reported_instances * places;
    const uint32_t position = plan.position(counter);
    for (uint32_t place = 0; place < places; ++place) {
      *next++ = {event, static_cast<uint16_t>(event.instance * places + place), ids_per_xcc,
                 position + place};
    }
    return true;
  });
  count_ = next - samples_.get();
  lists_whole_buffer_ = count_ == xcc_samples_ && plan.hub_samples() == 0;
}

void SampleList::copy_values(const uint64_t* results, uint64_t* values) const {
  if (lists_whole_buffer_) {
    std::copy_n(results, size(), values);
    return;
  }
  for_each(results, [&](const Event&, uint64_t /*id*/, uint64_t value) {
    *values++ = value;
    return true;
  });
}

Origin origin_of(const hw::Block& block, uint32_t event_instance, uint64_t sample_id) {
  const uint64_t series = sample_id / block.place_count;
  // An instance beyond the reported ones has the id of one on the next XCC, so only the event can name it.
  const bool beyond = event_instance >= block.reported_instances;
  const uint64_t instance = beyond ? event_instance : series % block.reported_instances;
  const uint64_t xcc = (series - std::min(series, instance)) / block.reported_instances;
  return {static_cast<uint32_t>(std::min<uint64_t>(xcc, UINT32_MAX)), static_cast<uint32_t>(instance),
          static_cast<uint32_t>(sample_id % block.place_count)};
}

Coordinates::Coordinates(const hw::Chip& chip, const hw::Block& block, const Origin& origin) {
  using hw::Scope;
  const uint32_t xccs = block.scope == Scope::kHub ? 1 : chip.topology.xccs;
  if (origin.xcc >= xccs) {
    throw std::invalid_argument(
        text(chip.name, ": the sample id is beyond the last one of block ", block.name));
  }
  const auto add = [&](bool present, Dimension dimension, uint32_t at, uint32_t extent) {
    if (present) coordinates_[count_++] = {dimension, at, extent};
  };
  const bool per_wgp = block.scope == Scope::kWgp;
  const bool per_array = per_wgp || block.scope == Scope::kArray;
  add(xccs > 1, kXcd, origin.xcc, xccs);
  add(!per_wgp || block.instances > 1, kInstance, origin.instance,
      std::max(block.reported_instances, origin.instance + 1));
  add(per_array || block.scope == Scope::kEngine, kSe, origin.place / block.wgps / block.arrays,
      block.engines);
  add(per_array, kSa, origin.place / block.wgps % block.arrays, block.arrays);
  add(per_wgp, kWgp, origin.place % block.wgps, block.wgps);
}

}  // namespace aqlprof::pmc
