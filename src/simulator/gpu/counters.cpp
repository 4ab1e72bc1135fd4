#include "simulator/gpu/counters.h"

#include <fmt/core.h>

#include <algorithm>

namespace aqlprof::sim::gpu {
namespace {

enum PerfmonState { kDisableAndReset, kStartCounting, kStopCounting };

}  // namespace

Counters::Counters(const Floorplan& plan, Bus& bus)
    : plan_(plan),
      switches_(plan.silicon().xccs, {.clocked = plan.generation() != Generation::kGfx9}),
      were_reset_(plan.silicon().xccs),
      owners_(plan.silicon().xccs) {
  for (const Block& block : all_blocks()) {
    if (!block.exists_on(plan.generation())) continue;
    banks_.push_back(std::make_unique<CounterBank>(block, plan, bus, switches_,
                                                   [this](const Access& access) { claim(access); }));
  }
  attach_main_switch(bus);
  bus.on_write("COMPUTE_PERFCOUNT_ENABLE", [this](const Access& access, uint32_t value) {
    switches_[access.xcc].compute_enabled = (value & 1) != 0;
    // A tool that counts concurrent kernels never stops its profile; it only switches this off.
    if (value == 0) owners_[access.xcc].reset();
  });
  if (plan.generation() != Generation::kGfx9) return;
  bus.on_write("RLC_PERFMON_CLK_CNTL", [this](const Access& access, uint32_t value) {
    switches_[access.xcc].clocked = (value & 1) != 0;
  });
}

void Counters::attach_main_switch(Bus& bus) {
  const char* name =
      bus.registers().find("CP_PERFMON_CNTL") != nullptr ? "CP_PERFMON_CNTL" : "CP_CP_PERFMON_CNTL";
  const Bits state_field = bus.registers().field(name, "PERFMON_STATE");
  const Bits sample = bus.registers().field(name, "PERFMON_SAMPLE_ENABLE");
  bus.on_write(name, [=, this](const Access& access, uint32_t value) {
    const uint32_t xcc = access.xcc;
    const uint32_t state = state_field.of(value);
    if (state > kStopCounting) throw Fault(fmt::format("unknown PERFMON_STATE {}", state));
    if (state == kDisableAndReset) claim(access);

    CounterSwitches& switches = switches_[xcc];
    for (const auto& bank : banks_) {
      if (!bank->in_use()) continue;
      if (switches.sampling) bank->latch(xcc);
      if (state == kDisableAndReset) bank->reset(xcc);
    }
    switches.running = state == kStartCounting;
    switches.sampling = sample.of(value) != 0;

    // A read also says "start", even after a stop, so only a start that follows a reset is a profile.
    if (state != kStartCounting) owners_[xcc].reset();
    if (state == kStartCounting && were_reset_[xcc]) owners_[xcc] = access.origin;
    were_reset_[xcc] = state == kDisableAndReset;
  });
}

void Counters::claim(const Access& access) const {
  const std::optional<Origin>& owner = owners_[access.xcc];
  if (!owner || *owner == access.origin) return;
  throw Fault(
      fmt::format("two profiles at once: the counters are still in use by the commands at {:#x} on queue {}",
                  owner->address, owner->queue));
}

bool Counters::counting() const { return std::ranges::any_of(banks_, &CounterBank::counting); }

CounterSampling Counters::sampling(const Place& engine) const {
  const auto sq = std::ranges::find(banks_, kSqBlock, [](const auto& bank) { return bank->block().id; });
  return (*sq)->sampling(engine);
}

void Counters::count(const Activity& activity) {
  if (plan_.silicon().counters_gated) return;
  for (const auto& bank : banks_) bank->count(activity);
}

}  // namespace aqlprof::sim::gpu
