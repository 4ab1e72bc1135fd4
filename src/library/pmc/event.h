// One thing to count, and whether a chip can count it.
#pragma once

#include <cstdint>

#include "library/hw/chip.h"

namespace aqlprof::pmc {

enum Accumulation : uint32_t { kNoAccumulation, kEveryFourthCycle, kEveryCycle };

// Laid out as the ABI's aqlprofile_pmc_event_t, so that a caller's list is read where it lies.
struct [[gnu::may_alias]] Event {
  uint32_t instance;
  uint32_t id;
  uint32_t flags;  // an Accumulation
  uint32_t block;

  bool operator==(const Event&) const = default;
};

// Such an event has samples, but takes no counter and is never read.
inline bool is_special(const hw::Block& block, const Event& event) {
  constexpr uint32_t kFirstSpecialId = 0x1000000;
  return event.id >= kFirstSpecialId && block.has(hw::kSpecialIds);
}

[[noreturn]] void refuse(const hw::Chip& chip, const hw::Block& block, Event event);

// The event's block. Throws, with the reason, if the chip cannot count the event.
inline const hw::Block& validate(const hw::Chip& chip, const Event& event) {
  const hw::Block& block = chip.block(event.block);
  if (event.instance >= block.instances || (event.id > block.max_event && !is_special(block, event)) ||
      (event.flags != 0 && (event.flags > kEveryCycle || !block.has(hw::kAccumulates)))) {
    refuse(chip, block, event);
  }
  return block;
}

}  // namespace aqlprof::pmc
