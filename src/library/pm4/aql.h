// The vendor-specific AQL packet, which makes a queue run a PM4 stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "library/pm4/writer.h"

namespace aqlprof::pm4 {

// Fills all of the packet but its header and its completion signal, which are the caller's.
// `commands` is the address, for the GPU, of the words that `stream` lies in.
inline void fill_aql(void* packet, const hw::Chip& chip, uint64_t commands, Stream stream) {
  using namespace indirect_buffer;
  constexpr uint16_t kFormat = 1;
  constexpr uint32_t kRemainingDwords = 10;
  constexpr std::array<uint32_t, 8> kReserved{};

  std::byte* next = static_cast<std::byte*>(packet) + sizeof(uint16_t);
  const auto append = [&](const auto& field) {
    std::memcpy(next, &field, sizeof field);
    next += sizeof field;
  };
  append(kFormat);
  append(header(kIndirectBuffer, 4));
  append(commands + sizeof(uint32_t) * stream.first);
  append(stream.dwords | kValid | chip.family.forms.streaming_policy << kCachePolicyShift);
  append(kRemainingDwords);
  append(kReserved);
}

}  // namespace aqlprof::pm4
