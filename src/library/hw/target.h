// The supported targets, for the library and the profiler. A new chip of a known family is one row in
// target.cpp.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "library/hw/family.h"
#include "library/hw/topology.h"

namespace aqlprof::hw {

// Replaces a family's count. 0 removes the block.
struct InstanceCount {
  BlockId block;
  uint32_t instances;
};

struct StreamTiming;

// What sets some chips apart from the rest of their family.
struct Variant {
  std::span<const InstanceCount> instances;
  uint32_t accumulate_each_cycle;  // the SQ event that does so
  uint32_t trace_prefix_version;   // 0 if traces have no prefix
  const StreamTiming* stream_timing = nullptr;
};

enum class Agprs : uint8_t {
  kNone,
  kMirrored,  // a file of their own, of which a wave gets as many as VGPRs
  kShared,    // one allocation, split between VGPRs and AGPRs
};

// The design of a chip's compute units.
struct Shader {
  uint32_t generation;  // of instructions and trace tokens: 9 for gfx9, and so on
  uint32_t simds_per_cu;
  uint32_t waves_per_simd;
  uint32_t wave_size;  // the native one, for which the next two are given
  uint32_t vgprs;      // in each SIMD
  uint32_t vgpr_granule;
  Agprs agprs;
  uint32_t sgprs;      // in each SIMD; 0 if every wave has its own
  uint32_t lds_bytes;  // in each CU
  uint32_t lds_granule;

  bool is_rdna() const { return generation >= 10; }
};

// The instances that an XCC really has, where a source gives them, and otherwise 0. The library accepts as
// many as AMD's does, which is often more.
struct MemoryUnits {
  uint32_t l2_channels = 0;  // TCC or GL2C
  uint32_t l2_arbiters = 0;  // GL2A
  uint32_t ports = 0;        // GCEA
  bool lacks_gus = false;
};

enum class Evidence : uint8_t { kHeaders, kRecordings };

struct Target {
  const char* name;
  const Family& family;
  const char* gc_header;
  const Variant& variant;
  const Shader& shader;
  const char* event_ids;  // a column of the profiler's catalogue
  MemoryUnits memory;
  Evidence evidence;
  const char* typical_product;
  Topology typical_topology;
};

std::span<const Target> targets();

// The whole name has to match, but for features such as ":xnack-".
const Target* find_target(std::string_view name);
// Throws if the target is not supported.
const Target& target(std::string_view name);

struct Product {
  const Target& target;
  Topology topology;
};

// What people call a GPU: a target, which stands for its typical product, or a product such as "MI300X" or
// "Radeon RX 7900 XT". Letter case, separators and brand names are ignored.
std::optional<Product> find_product(std::string_view name);

// The name that the driver's gfx_target_version stands for.
std::string target_name(uint32_t gfx_target_version);

}  // namespace aqlprof::hw
