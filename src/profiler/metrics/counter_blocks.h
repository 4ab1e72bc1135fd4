// A GPU's counter blocks, as the library's public API describes them. No GPU needs to be present.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/metrics/counter.h"

namespace aqlprof::metrics {

struct Topology {
  std::string target;  // such as gfx90a
  uint32_t xcc_count = 0;
  uint32_t se_count = 0;  // over all XCCs
  uint32_t cu_count = 0;  // over all XCCs
  uint32_t arrays_per_se = 0;
  // Optional: the driver's properties by name (simd_count, max_waves_per_simd, ...), for formulas.
  // Those that the built-in metrics use are otherwise worked out from the fields above.
  std::map<std::string, double> properties;
};

// Every target that the library accepts.
std::vector<std::string> supported_targets();

// A common product's topology. Letter case and a suffix such as :xnack- are ignored. Throws for an
// unknown target, naming the supported ones.
Topology typical_topology(std::string_view target);

struct Block {
  std::string name;
  uint32_t id = 0;
  uint32_t instances = 0;
  uint32_t slots = 0;  // counters in each instance
  bool accumulates = false;
  bool broadcast = false;             // all instances count the same events
  std::optional<uint32_t> excludes;   // a block that cannot be in the same pass
  std::optional<uint32_t> max_event;  // set if some counters select fewer ids than the library validates
};

class CounterBlocks {
 public:
  // Throws if the library does not support the target.
  explicit CounterBlocks(Topology topology);

  const Topology& topology() const { return topology_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  const Block& block(uint32_t id) const;
  const Block* find_block(std::string_view name) const;

  // The handle of the agent that was registered with the library.
  uint64_t agent() const { return agent_; }

  // The library's events for a counter, one for each instance that it covers.
  std::vector<Event> events(const Counter& counter) const;

  // What the library reports for one pass of these events, in its order. Throws if it refuses them.
  std::vector<Sample> samples(std::span<const Event> events) const { return samples_on(agent_, events); }
  static std::vector<Sample> samples_on(uint64_t agent, std::span<const Event> events);

 private:
  Topology topology_;
  uint64_t agent_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace aqlprof::metrics
