#include "simulator/gpu/counter_bank.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace aqlprof::sim::gpu {

CounterBank::CounterBank(const Block& block, const Floorplan& plan, Bus& bus,
                         const std::vector<CounterSwitches>& switches,
                         std::function<void(const Access&)> before_select)
    : block_(block), plan_(plan), switches_(switches), before_select_(std::move(before_select)) {
  self_controlled_ = bus.registers().find(register_name(0, "_CFG")) != nullptr;
  if (self_controlled_) {
    attach_shared_result(bus);
  } else {
    attach_own_results(bus);
  }
  attach_shader_controls(bus);
  if (counters_ > 0) add_units();
}

std::string CounterBank::register_name(uint32_t counter, const char* suffix) const {
  std::string name(block_.registers);
  const size_t mark = name.find('#');
  return name.replace(std::min(mark, name.size()), 1, std::to_string(counter)) + suffix;
}

void CounterBank::add_units() {
  const Silicon& silicon = plan_.silicon();
  const uint32_t cus = std::bit_width(std::ranges::max(silicon.cu_masks));
  const auto from = [&](Level level, uint32_t count) { return block_.level >= level ? count : 1; };
  extent_ = {from(Level::kXcc, silicon.xccs), from(Level::kEngine, silicon.engines_per_xcc),
             from(Level::kArray, silicon.arrays_per_engine), from(Level::kWgp, (cus + 1) / 2),
             block_.instances == kOnePerCu ? cus : std::max(block_.instances, 1U)};
  if (block_.level == Level::kIoDie) extent_.instance = kIoDies;

  units_.resize(extent_.xcc * extent_.engine * extent_.array * extent_.wgp * extent_.instance);
  for (uint32_t number = 0; number < units_.size(); ++number) {
    uint32_t rest = number;
    const auto digit = [&](uint32_t base) { return std::exchange(rest, rest / base) % base; };
    Unit& unit = units_[number];
    unit.place.instance = block_.first_instance + digit(extent_.instance);
    unit.place.wgp = digit(extent_.wgp);
    unit.place.array = digit(extent_.array);
    unit.place.engine = digit(extent_.engine);
    unit.place.xcc = rest;
    unit.present = plan_.has(block_, unit.place);
    unit.enabled = !self_controlled_ && !in_shader_;
    unit.cus_enabled = !(in_shader_ && plan_.generation() == Generation::kGfx9);
  }
}

template <typename Action>
void CounterBank::for_selected(const Access& access, Action action) {
  if (block_.level == Level::kIoDie) return action(units_[access.io_die]);
  const size_t per_xcc = units_.size() / extent_.xcc;
  for (Unit& unit : std::span(units_).subspan(access.xcc * per_xcc, per_xcc)) {
    if (unit.present && access.reaches(block_, unit.place)) action(unit);
  }
}

// Null for an instance that the chip lacks: callers may ask for as many as the largest chip has.
const CounterBank::Unit* CounterBank::addressed(const Access& access) const {
  if (block_.level == Level::kIoDie) return &units_[access.io_die];
  Place place{access.xcc};
  if (block_.level >= Level::kEngine) place.engine = access.engine.index;
  if (block_.level >= Level::kArray) place.array = access.array.index;
  if (block_.instances != kUnindexed) place.instance = access.instance.index;
  if (block_.level == Level::kWgp) {
    place.wgp = access.instance.index / kIndicesPerWgp;
    place.instance %= kIndicesPerWgp;
  }
  if (place.engine >= extent_.engine || place.array >= extent_.array) {
    throw Fault(fmt::format("{} is read at engine {}, array {}, which this chip does not have", block_.name,
                            place.engine, place.array));
  }
  if (block_.level == Level::kWgp && !plan_.has_wgp(place)) {
    throw Fault(
        fmt::format("{} is read at engine {}, array {}, WGP {}, which is fused off and would answer "
                    "with a neighbour's value",
                    block_.name, place.engine, place.array, place.wgp));
  }
  if (place.instance >= extent_.instance) return nullptr;
  const uint32_t array = (place.xcc * extent_.engine + place.engine) * extent_.array + place.array;
  return &units_[(array * extent_.wgp + place.wgp) * extent_.instance + place.instance];
}

void CounterBank::select(const Access& access, uint32_t counter, std::optional<uint32_t> event) {
  before_select_(access);
  for_selected(access, [&](Unit& unit) {
    if (unit.counters.empty()) {
      unit.counters.resize(counters_);
      in_use_.push_back(&unit);
    }
    unit.counters[counter].event = event;
  });
}

uint64_t CounterBank::result(const Access& access, std::optional<uint32_t> counter) const {
  const Unit* unit = addressed(access);
  if (unit == nullptr) return 0;
  const uint32_t number = counter.value_or(unit->shown);
  if (number >= unit->counters.size()) return 0;
  const bool live = self_controlled_ || switches_[access.xcc].sampling;
  return live ? unit->counters[number].count : unit->counters[number].latched;
}

void CounterBank::attach_own_results(Bus& bus) {
  const RegisterMap& registers = bus.registers();
  // A WGP's 32-bit SQ counters come in pairs of selects, of which the first counts.
  const uint32_t selects_per_counter = block_.id == kSqBlock && block_.level == Level::kWgp ? 2 : 1;
  for (;; ++counters_) {
    const uint32_t counter = counters_;
    const std::string selector = register_name(counter * selects_per_counter, "_SELECT");
    const std::string low = register_name(counter, "_LO");
    const std::string high = register_name(counter, "_HI");
    if (registers.find(selector) == nullptr || registers.find(low) == nullptr) return;

    const Bits event = registers.lowest_field(selector);
    const Bits simds = registers.field(selector, "SIMD_MASK");
    bus.on_write(selector, [=, this](const Access& access, uint32_t value) {
      const bool sees_all = (value & simds.mask) == simds.mask;
      select(access, counter, sees_all ? std::optional(event.of(value)) : std::nullopt);
    });
    bus.on_read(low, [=, this](const Access& access) { return result(access, counter); });
    bus.on_read(high, [=, this](const Access& access) { return result(access, counter) >> 32; });
  }
}

void CounterBank::attach_shared_result(Bus& bus) {
  const RegisterMap& registers = bus.registers();
  for (; registers.find(register_name(counters_, "_CFG")) != nullptr; ++counters_) {
    const std::string config = register_name(counters_, "_CFG");
    const Bits event = registers.field(config, "PERF_SEL");
    const Bits enable = registers.field(config, "ENABLE");
    bus.on_write(config, [=, this, counter = counters_](const Access& access, uint32_t value) {
      select(access, counter, enable.of(value) ? std::optional(event.of(value)) : std::nullopt);
    });
  }

  const std::string stem(block_.registers);
  const std::string control = stem + "_RSLT_CNTL";
  const Bits shown = registers.field(control, "PERF_COUNTER_SELECT");
  const Bits enable = registers.field(control, "ENABLE_ANY");
  const Bits clear = registers.field(control, "CLEAR_ALL");
  bus.on_write(control, [=, this](const Access& access, uint32_t value) {
    for_selected(access, [&](Unit& unit) {
      unit.shown = shown.of(value);
      unit.enabled = enable.of(value) != 0;
      if (clear.of(value) == 0) return;
      for (Counter& counter : unit.counters) counter.count = 0;
    });
  });
  const Bits high = registers.field(stem + "_HI", "COUNTER_HI");
  bus.on_read(stem + "_LO", [this](const Access& access) { return result(access, {}); });
  bus.on_read(stem + "_HI", [=, this](const Access& access) { return result(access, {}) >> 32 & high.mask; });
}

void CounterBank::attach_shader_controls(Bus& bus) {
  const std::string stem(block_.registers);
  const Bits compute = bus.registers().field(stem + "_CTRL", "CS_EN");
  in_shader_ = compute.mask != 0;
  if (!in_shader_) return;
  const Bits rate = bus.registers().field(stem + "_CTRL", "CNTR_RATE");
  bus.on_write(stem + "_CTRL", [=, this](const Access& access, uint32_t value) {
    for_selected(access, [&](Unit& unit) {
      unit.enabled = compute.of(value) != 0;
      unit.sampling_rate = rate.of(value);
    });
  });
  bus.on_write(stem + "_MASK", [this](const Access& access, uint32_t value) {
    for_selected(access, [&](Unit& unit) { unit.cus_enabled = value != 0; });
  });
}

bool CounterBank::is_counting(const Unit& unit) const {
  if (self_controlled_) return unit.enabled;
  const CounterSwitches& switches = switches_[unit.place.xcc];
  return switches.running && switches.clocked && unit.enabled && unit.cus_enabled &&
         (switches.compute_enabled || !in_shader_);
}

bool CounterBank::counting() const {
  return std::ranges::any_of(in_use_, [&](const Unit* unit) { return is_counting(*unit); });
}

CounterSampling CounterBank::sampling(const Place& place) const {
  const auto found = std::ranges::find(in_use_, place, &Unit::place);
  if (found == in_use_.end() || !is_counting(**found)) return {};
  CounterSampling sampling{.rate = (*found)->sampling_rate};
  for (const Counter& counter : (*found)->counters) sampling.events.push_back(counter.event.value_or(0));
  while (!sampling.events.empty() && sampling.events.back() == 0) sampling.events.pop_back();
  return sampling;
}

void CounterBank::count(const Activity& activity) {
  for (Unit* unit : in_use_) {
    if (!is_counting(*unit)) continue;
    Increment last;
    for (Counter& counter : unit->counters) {
      last = {counter.event, counter.event ? activity.count(block_, *counter.event, unit->place, last) : 0};
      counter.count += last.amount;
    }
  }
}

void CounterBank::reset(uint32_t xcc) {
  if (self_controlled_) return;
  for (Unit* unit : in_use_) {
    if (unit->place.xcc != xcc) continue;
    for (Counter& counter : unit->counters) counter.count = counter.latched = 0;
  }
}

void CounterBank::latch(uint32_t xcc) {
  for (Unit* unit : in_use_) {
    if (unit->place.xcc != xcc) continue;
    for (Counter& counter : unit->counters) counter.latched = counter.count;
  }
}

}  // namespace aqlprof::sim::gpu
