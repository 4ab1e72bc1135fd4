// The widths and delays of a design's units. Sizes that differ between its chips are in gpu::Capacities.
#pragma once

#include <cstdint>

#include "simulator/gpu/targets.h"

namespace aqlprof::sim::model {

// Times are in cycles of the shader clock, and widths in bytes.
struct Hardware {
  explicit Hardware(gpu::Design design);

  bool rdna;
  uint32_t step;               // from one instruction of a wave to its next, at best
  uint32_t cus_per_processor;  // of a CU or a WGP
  uint32_t branch_cycles;      // from a branch that is not taken to the next instruction
  uint32_t jump_cycles;        // and from one that is
  uint32_t launch_cycles;      // that an engine takes for each wave

  uint32_t fetch_bytes;
  uint32_t instruction_cache_kib;
  uint32_t processors_per_scalar_cache;
  uint32_t l1_line;
  uint32_t gl1_kib;  // of each array's cache between L1 and L2, if it has one
  uint32_t l2_line;
  uint32_t l2_read;   // the most that one request asks for
  uint32_t l2_width;  // what a channel moves in a cycle
  uint32_t memory_read;

  bool wide_lds_loads;         // those of 8 and 16 bytes see 64 banks
  bool interleaved_lds_lanes;  // the lanes that load 12 or 16 bytes together are not neighbours

  // From issue to data, as are those below.
  uint32_t lds_latency;
  uint32_t l2_latency;
  uint32_t miss_latency;
};

inline constexpr uint32_t kSector = 32;
inline constexpr uint32_t kL1Write = 64;  // the most that one request carries
inline constexpr uint32_t kScalarLine = 64;
inline constexpr uint32_t kScalarCacheKib = 16;

// From issue to data, for a hit at each level.
inline constexpr uint32_t kFetchHitLatency = 16;
inline constexpr uint32_t kScalarHitLatency = 40;
inline constexpr uint32_t kL1HitLatency = 110;
inline constexpr uint32_t kGl1HitLatency = 170;
// What a miss in the L2 adds.
inline constexpr uint32_t kMemoryLatency = 550;
// The share of its peak bandwidth that memory sustains.
inline constexpr double kMemoryEfficiency = 0.85;

inline constexpr uint32_t kBarrierLatency = 14;
// The command processor's work before a dispatch's first wave and after its last.
inline constexpr uint32_t kDispatchCycles = 2500;

}  // namespace aqlprof::sim::model
