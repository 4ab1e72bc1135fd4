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
  // Optional: one bit for each active CU, and one mask for each array of the first XCC, engine by engine.
  std::vector<uint32_t> cu_masks;
  // The PCI address of a GPU in this machine, where the library is to look it up; otherwise 0.
  uint32_t pci_domain = 0;
  uint32_t pci_location = 0;
};

// Every target that the library accepts.
std::vector<std::string> supported_targets();

// A common product's topology. Letter case and a suffix such as :xnack- are ignored. Throws for an
// unknown target, naming the supported ones.
Topology typical_topology(std::string_view target);

// What a block's instance numbers stand for.
enum class Numbering : uint8_t {
  kOwn,
  kByCu,
  kByWgp,  // four numbers for each WGP, of which the first two are its CUs
};

struct Block {
  std::string name;
  uint32_t id = 0;
  uint32_t instances = 0;           // that the chip has, as far as is known; 0 if it lacks the block
  uint32_t accepted_instances = 0;  // by the library, which follows AMD's
  uint32_t slots = 0;               // counters in each instance
  uint32_t wide_slots = 0;          // the first so many can select ids over 255
  bool accumulates = false;
  std::optional<uint32_t> excludes;  // a block that cannot be in the same pass
  Numbering numbering = Numbering::kOwn;
  std::string description;
  std::string caveat;  // why it may not count
};

class CounterBlocks {
 public:
  // Throws if the library does not support the target.
  explicit CounterBlocks(Topology topology);

  const Topology& topology() const { return topology_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  const Block& block(uint32_t id) const;
  const Block* find_block(std::string_view name) const;
  // Blocks of the GPU's family that the library does not offer for it, each with its reason.
  const std::map<std::string, std::string>& refused_blocks() const { return refused_blocks_; }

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
  std::map<std::string, std::string> refused_blocks_;
};

}  // namespace aqlprof::metrics
