// The hardware events that the model knows. Their ids owe nothing to the profiler's catalogue.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "simulator/gpu/targets.h"
#include "simulator/model/stats.h"

namespace aqlprof::sim::model {

// How a counter that covers several CUs or channels reads a stat.
enum Reading : uint8_t {
  kSum,
  kLongest,  // a time in which any of them was busy
  kPerStep,  // the sum, in fours on gfx9
  kPer64,
  kPer512,
  kLevel,  // how many are in flight; the stat is their time, which the next counter can accumulate
};

constexpr uint32_t divisor(Reading reading, gpu::Generation generation) {
  if (reading == kPerStep) return generation == gpu::Generation::kGfx9 ? 4 : 1;
  return reading == kPer64 ? 64 : reading == kPer512 ? 512 : 1;
}

struct Event {
  std::string_view name;  // starts with its block's
  // One for each design, from kVega and from kRdna1. A single one holds for all, and none means that all lack
  // it.
  std::initializer_list<int16_t> gfx9_ids, rdna_ids;
  Stat stat;
  Reading reading = kSum;

  std::optional<uint32_t> id_on(gpu::Design design) const;
  std::string_view block() const { return name.starts_with("SQC_") ? "SQ" : name.substr(0, name.find('_')); }
};

std::span<const Event> all_events();

// Null for an event that is not modelled.
const Event* find_event(const gpu::Target& target, std::string_view block, uint32_t id);

}  // namespace aqlprof::sim::model
