// The supported targets. A new chip of a known family is one row in target.cpp.
#pragma once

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

// What sets some chips apart from the rest of their family.
struct Variant {
  std::span<const InstanceCount> instances;
  uint32_t accumulate_each_cycle;  // the SQ event that does so
  uint32_t trace_prefix_version;   // 0 if traces have no prefix
};

enum class Evidence : uint8_t { kHeaders, kRecordings };

struct Target {
  const char* name;
  const Family& family;
  const char* gc_header;
  const Variant& variant;
  Evidence evidence;
  const char* typical_product;
  Topology typical_topology;
};

std::span<const Target> targets();

// The whole name has to match, but for features such as ":xnack-".
const Target* find_target(std::string_view name);
// Throws if the target is not supported.
const Target& target(std::string_view name);

// The name that the driver's gfx_target_version stands for.
std::string target_name(uint32_t gfx_target_version);

}  // namespace aqlprof::hw
