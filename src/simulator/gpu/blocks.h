// The counter blocks, as the simulator knows them. It never consults the library's tables.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "simulator/gpu/targets.h"

namespace aqlprof::sim::gpu {

// What each copy of a block belongs to.
enum class Level { kIoDie, kXcc, kEngine, kArray, kWgp };

// Instance counts that are not a plain number.
inline constexpr uint32_t kUnindexed = 0;  // a single one, which ignores the instance index
inline constexpr uint32_t kOnePerCu = ~0U;

inline constexpr uint32_t kIoDies = 4;
inline constexpr uint32_t kSqBlock = 6;

struct Block {
  std::string_view name;
  uint32_t id;  // as in the C API
  // The start of its registers' names. A counter's number goes where there is a #, or else at the end.
  std::string_view registers;
  Generation first;
  Generation last;
  Level level;
  uint32_t instances = kUnindexed;
  uint32_t first_instance = 0;  // where each instance has registers of its own

  bool exists_on(Generation generation) const { return first <= generation && generation <= last; }
};

std::span<const Block> all_blocks();

// Null if that generation has no such block. SQ_CS is another name for SQ.
const Block* find_block(Generation generation, std::string_view name, uint32_t instance = 0);

}  // namespace aqlprof::sim::gpu
