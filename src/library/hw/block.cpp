#include "library/hw/block.h"

#include <algorithm>

#include "library/hw/grbm_index.h"
#include "library/hw/message.h"

namespace aqlprof::hw {
namespace {

bool has_config_registers(const BlockSpec& spec) {
  return spec.wiring == Wiring::kMultiplexed || spec.wiring == Wiring::kConfigOnly;
}

std::string select_of(const BlockSpec& spec, uint32_t instance, uint32_t slot) {
  const uint32_t number = spec.wiring == Wiring::kPairedSelect ? 2 * slot : slot;
  return register_of(spec, text(number), has_config_registers(spec) ? "_CFG" : "_SELECT", instance);
}

CounterRegisters counter_of(const BlockSpec& spec, const RegisterMap& map, uint32_t instance, uint32_t slot) {
  const bool second_of_two = spec.wiring == Wiring::kConfigOnly && slot == 1;
  const std::string result = second_of_two ? "2" : has_config_registers(spec) ? "" : text(slot);
  const auto half = [&](std::string_view suffix) {
    return map[register_of(spec, result, suffix, instance)].address;
  };
  const Register& select = map[select_of(spec, instance, slot)];
  // The event's field goes by several names, but always comes first.
  return {select.address, half("_LO"), spec.wiring == Wiring::kPairedSelect ? 0 : half("_HI"),
          select.fields.front().max()};
}

std::vector<RegisterWrite> sequencer_writes(const BlockSpec& spec, const RegisterMap& map) {
  std::vector<RegisterWrite> writes;
  if (const Register* cus = map.find(register_of(spec, "", "_MASK"))) {
    writes.push_back({cus->address, cus->encode({{"SH0_MASK", 0xFFFF}, {"SH1_MASK", 0xFFFF}})});
  }
  const Register& stages = map[register_of(spec, "", "_CTRL")];
  writes.push_back(
      {stages.address,
       stages.encode_known({{"PS_EN"}, {"VS_EN"}, {"GS_EN"}, {"HS_EN"}, {"CS_EN"}, {"VMID_MASK", 0xFFFF}})});
  return writes;
}

Place place_of(const Block& block, const Topology& topology, const Register& index, uint32_t engine,
               uint32_t array, uint32_t wgp) {
  Destination to;
  if (block.instances > 1 && block.scope != Scope::kHub) to.instance = 0;
  bool present = true;
  if (block.scope == Scope::kEngine) {
    to.engine = engine;
    present = topology.has_engine(engine);
  } else if (block.scope == Scope::kArray) {
    to = {engine, array, to.instance};
    present = topology.has_array(engine, array);
  } else if (block.scope == Scope::kWgp) {
    to = {engine, array, wgp * kInstancesPerWgp};
    present = topology.has_wgp(engine, array, wgp);
  }
  const uint64_t width = block.wiring == Wiring::kPairedSelect ? UINT32_MAX : UINT64_MAX;
  return {grbm_index(index, to), present ? width : 0};
}

}  // namespace

std::string register_of(const BlockSpec& spec, std::string_view counter, std::string_view suffix,
                        uint32_t instance) {
  std::string name(spec.registers);
  name.replace(name.find('#'), 1, counter);
  if (const size_t at = name.find('@'); at != std::string::npos) name.replace(at, 1, text(instance));
  return name += suffix;
}

bool is_addressable(const BlockSpec& spec, const RegisterMap& map) {
  return map.find(select_of(spec, 0, 0)) != nullptr;
}

Block::Block(const BlockSpec& spec, const Topology& topology, const RegisterMap& map) : BlockSpec(spec) {
  // A lone XCC can reach only the I/O die under it.
  if (has(kOnePerDie) && topology.xccs == 1) instances = 1;
  // One CU in the array may be fused off, which shifts the last active one up by one.
  reported_instances = has(kOnePerCu) ? std::min(instances, topology.cus_per_array() + 1) : instances;

  if (registers.find('@') != std::string_view::npos) instance_stride = counters;
  for (uint32_t instance = 0; instance < (instance_stride == 0 ? 1 : instances); ++instance) {
    for (uint32_t slot = 0; slot < counters; ++slot) {
      counter_registers.push_back(counter_of(spec, map, instance, slot));
    }
  }
  max_event = counter_registers.front().max_event;

  const Register& index = map["GRBM_GFX_INDEX"];
  selects_by_instance = instances > 1 && !has(kSharedSelects) && scope != Scope::kHub;
  select_index = grbm_index(index, selects_by_instance ? Destination{.instance = 0} : Destination{});
  const Register& select = map[select_of(spec, 0, 0)];
  if (has_config_registers(spec)) select_bits = select.encode({{"ENABLE"}});
  if (has(kSequencer)) {
    select_bits = select.encode_known({{"SIMD_MASK", 0xF}, {"SQC_BANK_MASK", 0xF}, {"SQC_CLIENT_MASK", 0xF}});
    after_select = sequencer_writes(spec, map);
  }
  if (wiring == Wiring::kMultiplexed) {
    const Register& control = map[register_of(spec, "", "_RSLT_CNTL")];
    result_control = control.address;
    clear_all = control.encode({{"CLEAR_ALL"}});
    enable_any = control.encode({{"ENABLE_ANY"}});
  }

  if (scope == Scope::kWgp) wgps = topology.wgp_slots();
  if (scope == Scope::kWgp || scope == Scope::kArray) arrays = topology.arrays_per_engine;
  if (scope != Scope::kXcc && scope != Scope::kHub) engines = topology.engines_per_xcc();
  place_count = engines * arrays * wgps;
  for (uint32_t at = 0; at < place_count; ++at) {
    places.push_back(place_of(*this, topology, index, at / wgps / arrays, at / wgps % arrays, at % wgps));
  }
}

}  // namespace aqlprof::hw
