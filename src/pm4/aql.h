// The vendor-specific AQL packet, which makes a queue run a PM4 stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "pm4/writer.h"

namespace aqlprof::pm4 {

// All of the packet but its header and its completion signal, which are the caller's.
struct [[gnu::packed]] AqlBody {
  uint16_t format = 1;
  uint32_t indirect_buffer[4];
  uint32_t remaining_dwords = 10;
  uint32_t reserved[8] = {};
};
constexpr size_t kAqlBodyOffset = 2;
static_assert(kAqlBodyOffset + sizeof(AqlBody) == 56);

// `commands` is the address, for the GPU, of the words that `stream` lies in.
inline void fill_aql(void* packet, const hw::Chip& chip, uint64_t commands, Stream stream) {
  using namespace indirect_buffer;
  const uint64_t address = commands + sizeof(uint32_t) * stream.first;
  const AqlBody body{
      .indirect_buffer = {header(kIndirectBuffer, 4), low(address), high(address),
                          stream.dwords | kValid | chip.family.forms.streaming_policy << kCachePolicyShift}};
  std::memcpy(static_cast<std::byte*>(packet) + kAqlBodyOffset, &body, sizeof body);
}

}  // namespace aqlprof::pm4
