// Events -> counters and places in the result buffer. The packets, the sizes and the samples all come from
// this one layout, so they cannot disagree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hw/chip.h"
#include "pmc/event.h"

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
  uint32_t first_sample;  // among an XCC's samples or, in a hub block, among the hubs'
  uint16_t selected_id;   // differs from the event's if that accumulates
  uint8_t slot;
  Role role;

  bool in_hub() const { return block->scope == hw::Scope::kHub; }
  const hw::CounterRegisters& registers() const { return block->registers_of(event.instance, slot); }
};

// Results are 64-bit samples: each XCC's in turn, then the hubs'.
class Plan {
 public:
  // Throws, with the reason, if the chip cannot count the events together.
  Plan(const hw::Chip& chip, std::span<const Event> events);

  const hw::Chip& chip() const { return *chip_; }
  std::span<const Counter> counters() const { return counters_; }
  bool any_block_has(hw::BlockTrait trait) const { return (traits_ & trait) != 0; }
  bool uses_perfmon_control() const { return uses_perfmon_control_; }
  bool uses_hubs() const { return hub_samples_ != 0; }

  uint32_t xcc_samples() const { return xcc_samples_; }
  uint32_t samples() const { return chip_->topology.xccs * xcc_samples_ + hub_samples_; }
  uint32_t result_bytes() const { return samples() * sizeof(uint64_t); }
  // The position of the counter's first sample on an XCC.
  uint32_t position(const Counter& counter, uint32_t xcc) const {
    return (counter.in_hub() ? chip_->topology.xccs : xcc) * xcc_samples_ + counter.first_sample;
  }

 private:
  using SlotsUsed = std::array<uint8_t, hw::Chip::kMaxUnits>;

  void add(const Event& event, Counter::Role role, SlotsUsed& used, std::span<const Event> request);
  void add_with_sources(std::span<const Event> events, SlotsUsed& used);

  const hw::Chip* chip_;
  std::vector<Counter> counters_;
  uint32_t xcc_samples_ = 0, hub_samples_ = 0;
  uint32_t traits_ = 0;
  bool uses_perfmon_control_ = false;
};

// Throws if a request has more events than the limit.
void check_event_count(uint64_t count);

}  // namespace aqlprof::pmc
