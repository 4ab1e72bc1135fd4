// How the RLC is wired to the counters that it can stream (SPM), as data.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "library/hw/family.h"
#include "library/hw/registers.h"

namespace aqlprof::hw {

struct StreamedBlock {
  BlockId id;
  uint32_t mux_id;  // among the global blocks, or among an engine's
  uint32_t lanes;   // of 16 bits, in each instance
  bool only_32_bits = false;
};

struct StreamDesign {
  std::span<const StreamedBlock> blocks;
  // The parts of a word of the mux RAM, which names the lane that a sample has at that position.
  Field mux_lane, mux_instance, mux_block;
  std::array<uint16_t, 4> mux_timestamp;
  // Sample intervals, in cycles. The register takes the interval less `interval_bias`.
  uint32_t least_interval, most_interval, interval_step, interval_bias;
  bool has_reference_clock;
  bool forces_last_sample;  // so that stopping loses nothing of the last interval
};

extern const StreamDesign kGfx94Streams, kGfx12Streams;

// The cycles by which a block's samples are held back, so that all reach the RLC together.
struct BlockDelays {
  static constexpr uint32_t kEngines = 4;

  BlockId id;
  std::string_view name;  // in the register's name
  // By instance. For a block in the engines, `kEngines` rows of that, in which further instances have 0.
  std::span<const uint8_t> cycles;
};

// What the layout of one die asks of a stream.
struct StreamTiming {
  uint32_t longest_delay;
  std::span<const BlockDelays> delays;
  bool works_in_virtual_function;
};

extern const StreamTiming kMi300Timing, kMi350Timing;

}  // namespace aqlprof::hw
