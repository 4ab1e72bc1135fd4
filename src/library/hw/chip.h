// One GPU: a target, its topology and its register addresses. Constant once it is built.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "library/hw/block.h"
#include "library/hw/target.h"

namespace aqlprof::hw {

// What the driver says about a GPU. What is left empty is taken from the tables.
struct DriverFacts {
  std::vector<uint32_t> gc_bases, athub_bases;
  uint32_t clock_khz = 0;  // of the GPU's real-time counter
  // The GPU is one of several that have different WGPs fused off, and which one is not known.
  bool ambiguous_wgps = false;
  // Compute queues usually get VMIDs 8 to 15 only.
  bool compute_has_low_vmids = false;
  bool is_virtual_function = false;  // of SR-IOV

  bool operator==(const DriverFacts&) const = default;
};

// The writes that start and stop counting. Those that a chip does not need have address 0.
struct PerfmonControls {
  RegisterWrite reset, start, sample, stop;
  RegisterWrite ungate_clock, gate_clock;
  RegisterWrite enable_queue, disable_queue;
  RegisterWrite all_stages, counted_vmids;
};

class Chip {
 public:
  // The instances of all blocks together number no more than this.
  static constexpr uint32_t kMaxUnits = 256;

  // Throws if the topology is impossible.
  Chip(const Target& target, const Topology& topology, const DriverFacts& facts = {});
  Chip(const Chip&) = delete;
  Chip& operator=(const Chip&) = delete;

  bool has(Quirk quirk) const { return (family.quirks & quirk) != 0; }

  // These throw, with the reason, if the chip has no such block to offer.
  const Block& block(uint32_t id) const {
    if (id >= blocks_.size() || !blocks_[id]) refuse_block(id);
    return *blocks_[id];
  }
  const Block& block(std::string_view block_name) const;

  const Target& target;
  const Family& family;
  const std::string_view name;
  const RegisterMap registers;
  const Topology topology;
  const DriverFacts facts;
  const RegisterWrite broadcast;  // GRBM_GFX_INDEX, and the value that reaches everything
  const PerfmonControls perfmon;

 private:
  [[noreturn]] void refuse_block(uint32_t id) const;
  std::string block_names() const;

  std::array<std::optional<Block>, kBlockIdCount> blocks_;
};

// The registers of a target, at the bases in `facts` or else the built-in ones.
RegisterMap register_map(const Target& target, const DriverFacts& facts = {});

}  // namespace aqlprof::hw
