// A counter block of one GPU, with every address and constant worked out in advance.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "library/hw/family.h"
#include "library/hw/registers.h"
#include "library/hw/topology.h"

namespace aqlprof::hw {

struct RegisterWrite {
  uint32_t address, value;
};

struct CounterRegisters {
  uint32_t select;
  uint32_t low, high;  // a 32-bit counter has no high
  uint32_t max_event;
};

// One copy of a block inside an XCC. Each gives one sample.
struct Place {
  uint32_t index;       // for GRBM_GFX_INDEX, once the instance is added
  uint64_t value_mask;  // the bits that a read stores; 0 if the place is fused off
};

struct Block : BlockSpec {
  static constexpr uint32_t kMaxInstances = 40;
  static constexpr uint32_t kMaxCopies = UINT16_MAX;  // instances times places

  Block(const BlockSpec& spec, const Topology& topology, const RegisterMap& map);

  bool has(BlockTrait trait) const { return (traits & trait) != 0; }
  const CounterRegisters& registers_of(uint32_t instance, uint32_t slot) const {
    return counter_registers[instance * instance_stride + slot];
  }

  uint32_t reported_instances;  // may be fewer than are accepted
  uint32_t first_unit = 0;      // where its instances come among those of all blocks

  std::vector<CounterRegisters> counter_registers;
  uint32_t max_event;            // in the widest of the select fields
  uint32_t instance_stride = 0;  // 0 if the instances share addresses

  // Selects go to every place at once. The instance is added to the index where `selects_by_instance`.
  uint32_t select_index;
  bool selects_by_instance;
  uint32_t select_bits = 0;                 // set beside the event
  std::vector<RegisterWrite> after_select;  // of a sequencer

  // Of a multiplexed block. Writing a counter's number chooses that counter.
  uint32_t result_control = 0, clear_all = 0, enable_any = 0;

  // Extents within an XCC, 1 beyond the block's scope. Places are in that order, with the WGP fastest.
  uint32_t engines = 1, arrays = 1, wgps = 1;
  uint32_t place_count;
  std::vector<Place> places;
};

// The name of one of a block's registers.
std::string register_of(const BlockSpec& spec, std::string_view counter, std::string_view suffix,
                        uint32_t instance = 0);

// Whether the addresses of the block's registers are known.
bool is_addressable(const BlockSpec& spec, const RegisterMap& map);

}  // namespace aqlprof::hw
