// The planner's search: bin packing in which groups that need the same slot share it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace aqlprof::metrics {

// Counters that compete: those of one instance of a block.
struct Bank {
  uint32_t capacity = 0;
  std::optional<uint32_t> excludes;  // a bank that cannot be used in the same pass
};

// One event in one bank.
struct Slot {
  uint32_t bank = 0;
  std::optional<uint32_t> rival;  // a slot with which this one takes a third, if both are in a pass
};

// Slots that must be in one pass, in ascending order.
using Group = std::vector<uint32_t>;

struct Hardware {
  std::vector<Bank> banks;
  std::vector<Slot> slots;
};

struct Packing {
  std::vector<uint32_t> pass_of;  // for each group
  size_t pass_count = 0;
  size_t lower_bound = 0;
};

bool fits_one_pass(const Hardware& hardware, const Group& group);

// Each group must fit in one pass.
Packing pack(const Hardware& hardware, const std::vector<Group>& groups);

}  // namespace aqlprof::metrics
