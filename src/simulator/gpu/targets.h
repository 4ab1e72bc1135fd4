// What sets each target apart, as far as counters and traces can tell.
#pragma once

#include <cstdint>
#include <string_view>

namespace aqlprof::sim::gpu {

enum class Generation { kGfx9, kGfx10, kGfx11, kGfx12 };

// The targets of one design number their events alike, and their units work alike.
enum class Design { kVega, kVega20, kCdna1, kCdna2, kCdna3, kCdna4, kRdna1, kRdna2, kRdna3, kRdna4 };

// A family of targets with the same registers. What differs between its chips is in machine/chips.json.
struct Target {
  std::string_view name;  // a final ? stands for any character
  Generation generation;
  Design design;
  std::string_view gc_header;
  std::string_view athub_header;  // empty if no counter block is there
  uint32_t accum_prev_hires = 1;  // the SQ event that accumulates on every cycle, if there is a second kind
  uint32_t token_layout = 0;      // the version in a trace's first token
  bool absolute_write_pointer = false;  // the trace's write pointer includes the buffer's address
};

// Throws std::invalid_argument for a target that is not modelled.
const Target& find_target(std::string_view name);

}  // namespace aqlprof::sim::gpu
