// Events -> counters and places in the result buffer. The packets, the sizes and the samples all come from
// this one layout, so they cannot disagree.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "library/hw/chip.h"
#include "library/pmc/event.h"

namespace aqlprof::pmc {

// Several times what any chip can count at once.
constexpr uint32_t kMaxEvents = 4096;

struct Counter {
  enum Role : uint8_t {
    kRequested,
    kHidden,   // counted for another's sake, and not reported
    kSpecial,  // see is_special()
  };

  Event event;
  const hw::Block* block;
  const hw::CounterRegisters* registers;
  // A group is read together under each of its indices. Special and hub counters are in none.
  const Counter* next_in_group;
  uint32_t first_sample;  // among an XCC's samples or, in a hub block, among the hubs'
  uint32_t select_value;
  uint16_t slot;
  Role role;
  bool leads_group;

  bool in_hub() const { return block->scope == hw::Scope::kHub; }
};

// Results are 64-bit samples: each XCC's in turn, then the hubs'.
class Plan {
 public:
  // Throws, with the reason, if the chip cannot count the events together.
  Plan(const hw::Chip& chip, std::span<const Event> events);

  const hw::Chip& chip() const { return *chip_; }
  std::span<const Counter> counters() const { return {counters_.get(), count_}; }
  bool any_block_has(hw::BlockTrait trait) const { return (traits_of_any_ & trait) != 0; }
  bool uses_perfmon_control() const { return (traits_of_all_ & hw::kUngoverned) == 0; }

  uint32_t xcc_samples() const { return xcc_samples_; }
  uint32_t hub_samples() const { return hub_samples_; }
  uint32_t samples() const { return chip_->topology.xccs * xcc_samples_ + hub_samples_; }
  uint32_t result_bytes() const { return samples() * sizeof(uint64_t); }
  // The position of the counter's first sample on XCC 0.
  uint32_t position(const Counter& counter) const {
    return counter.first_sample + (counter.in_hub() ? chip_->topology.xccs * xcc_samples_ : 0);
  }

 private:
  class Builder;

  const hw::Chip* chip_;
  std::unique_ptr<Counter[]> counters_;
  size_t count_ = 0;
  uint32_t xcc_samples_ = 0, hub_samples_ = 0;
  uint32_t traits_of_any_ = 0, traits_of_all_ = UINT32_MAX;
};

// Throws if a request has more events than the limit.
void check_event_count(uint64_t count);

}  // namespace aqlprof::pmc
