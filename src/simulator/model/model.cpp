#include "simulator/model/model.h"

#include <algorithm>

#include "simulator/gpu/pattern.h"
#include "simulator/model/workgroup_model.h"

namespace aqlprof::sim::model {
namespace {

// Whether a copy of a block is told of a CU's work.
bool covers(const gpu::Block& block, const gpu::Place& place, const Seat& seat, uint32_t cu, uint32_t cus) {
  using enum gpu::Level;
  if (place.xcc != seat.place.xcc) return false;
  if (block.level >= kEngine && place.engine != seat.place.engine) return false;
  if (block.level >= kArray && place.array != seat.place.array) return false;
  if (block.level == kWgp)
    return place.wgp == seat.place.wgp && (block.instances == gpu::kUnindexed || place.instance == cu);
  return block.instances != gpu::kOnePerCu || place.instance == seat.place.wgp * cus + cu;
}

}  // namespace

struct Model::State {
  // An event's stat, over all the CUs or channels that this copy of its block covers.
  uint64_t total(const gpu::Block& block, const Event& event, const gpu::Place& place) const {
    if (event.stat == kElapsed) return cycles;
    uint64_t value = 0;
    const auto take = [&](const Counts* counts) {
      if (counts == nullptr) return;
      value =
          event.reading == kLongest ? std::max(value, (*counts)[event.stat]) : value + (*counts)[event.stat];
    };
    const bool is_channel = block.name == "TCC" || block.name == "GL2C";
    if (is_channel || event.stat >= kFirstOfChannel) {
      const L2* l2 = shared.stage.memory.l2s().find(place.xcc);
      for (uint32_t channel = 0; l2 != nullptr && channel < layout.capacities().l2_channels; ++channel) {
        if (!is_channel || channel == place.instance) take(l2->counts(channel));
      }
      return value;
    }
    const uint32_t cus = layout.hardware().cus_per_processor;
    for (const Seat& seat : layout.seats()) {
      for (uint32_t cu = 0; cu < cus; ++cu) {
        if (covers(block, place, seat, cu, cus)) take(shared.processors.counts(seat, cu));
      }
    }
    // An array's requests are taken to spread evenly over the parts of its cache.
    return block.name == "GL1C" ? (value + place.instance) / block.instances : value;
  }

  Layout layout;
  execute::Surroundings& surroundings;
  SharedUnits shared{layout, surroundings};
  uint64_t cycles = 0;
};

uint32_t resident_workgroups(const gpu::Floorplan& plan, const execute::Launch& launch) {
  const Layout layout(plan, launch);
  return layout.seats().size() * layout.workgroups_per_seat();
}

Model::Model(const gpu::Floorplan& plan, const execute::Launch& launch, const gpu::Probes& probes,
             execute::Surroundings& surroundings)
    : state_(new State{{plan, launch}, surroundings}) {
  for (const auto& [engine, settings] : probes.traces)
    state_->shared.traces.emplace_back(state_->layout, engine, settings);
}

Model::~Model() = default;

std::unique_ptr<execute::WorkgroupObserver> Model::watch(const execute::Workgroup& workgroup) {
  return std::make_unique<WorkgroupModel>(state_->shared, workgroup);
}

void Model::finish() {
  const uint64_t last_end = state_->shared.processors.finish();
  state_->shared.stage.memory.finish(last_end);
  state_->cycles = kDispatchCycles + last_end;
}

uint64_t Model::count(const gpu::Block& block, uint32_t event, const gpu::Place& place,
                      const gpu::Increment& before) const {
  const gpu::Target& target = state_->layout.plan().target();
  if (gpu::accumulation_factor(target, block, event) != 0) {
    const Event* level = before.event ? find_event(target, block.name, *before.event) : nullptr;
    const bool is_level = level != nullptr && level->reading == kLevel;
    // The coarser of two kinds looks at every fourth cycle.
    return (is_level ? state_->total(block, *level, place) : before.amount) /
           (event == target.accum_prev_hires ? 1 : 4);
  }
  const Event* found = find_event(target, block.name, event);
  // Nothing is in flight by the time that a counter is read.
  if (found == nullptr || found->reading == kLevel) return 0;
  return state_->total(block, *found, place) / divisor(found->reading, target.generation);
}

uint64_t Model::cycles() const { return state_->cycles; }

uint64_t Model::nanoseconds() const { return state_->cycles * 1000 / state_->layout.capacities().clock_mhz; }

std::unique_ptr<gpu::WaveSource> Model::trace(const gpu::Place& engine) {
  const auto found = std::ranges::find(state_->shared.traces, engine, &EngineTrace::engine);
  return found != state_->shared.traces.end() ? found->finish() : nullptr;
}

}  // namespace aqlprof::sim::model
