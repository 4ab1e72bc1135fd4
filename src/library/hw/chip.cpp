#include "library/hw/chip.h"

#include <algorithm>
#include <stdexcept>

#include "library/hw/grbm_index.h"
#include "library/hw/message.h"

namespace aqlprof::hw {
namespace {

constexpr uint32_t kMaxXccs = 8;  // the width of PRED_EXEC's mask
constexpr uint32_t kMaxEnginesPerXcc = 64;

Topology checked(Topology topology, const Target& target, const RegisterMap& registers) {
  if ((target.family.quirks & kHasWgps) == 0) topology.active_cus = {};
  const uint32_t addressable = registers["GRBM_GFX_INDEX"].field("SE_INDEX").max() + 1;
  topology.check(target.name, (target.family.quirks & kManyXccs) != 0 ? kMaxXccs : 1,
                 std::min(addressable, kMaxEnginesPerXcc));
  return topology;
}

PerfmonControls perfmon_controls(const Chip& chip) {
  const auto write = [&](std::string_view name, std::initializer_list<FieldValue> fields) {
    const Register& target = chip.registers[name];
    return RegisterWrite{target.address, target.encode_known(fields)};
  };
  enum State : uint32_t { kReset, kCounting, kStopped };
  const auto enter = [&](State state, bool sample) {
    return write(chip.family.perfmon_control, {{"PERFMON_STATE", state}, {"PERFMON_SAMPLE_ENABLE", sample}});
  };
  PerfmonControls controls{
      .reset = enter(kReset, false),
      .start = enter(kCounting, false),
      .sample = enter(kCounting, true),
      .stop = enter(kStopped, chip.has(kSamplesOnStop)),
      .enable_queue = write("COMPUTE_PERFCOUNT_ENABLE", {{"PERFCOUNT_ENABLE"}}),
      .disable_queue = write("COMPUTE_PERFCOUNT_ENABLE", {}),
      .all_stages = write("SQ_PERFCOUNTER_CTRL", {{"PS_EN"},
                                                  {"VS_EN"},
                                                  {"GS_EN"},
                                                  {"ES_EN"},
                                                  {"HS_EN"},
                                                  {"LS_EN"},
                                                  {"CS_EN"},
                                                  {"VMID_MASK", 0xFFFF}}),
  };
  if (chip.has(kGatedPerfmonClock)) {
    controls.ungate_clock = write("RLC_PERFMON_CLK_CNTL", {{"PERFMON_CLOCK_STATE"}});
    controls.gate_clock = write("RLC_PERFMON_CLK_CNTL", {});
  }
  if (chip.has(kVmidEnables)) {
    const bool high_only = chip.has(kCountsComputeVmids) && !chip.facts.compute_has_low_vmids;
    controls.counted_vmids =
        write("SQ_PERFCOUNTER_CTRL2", {{"FORCE_EN"}, {"VMID_EN", high_only ? 0xFF00U : 0xFFFFU}});
  }
  return controls;
}

BlockSpec for_variant(BlockSpec spec, const Variant& variant) {
  const auto own = std::ranges::find(variant.instances, spec.id, &InstanceCount::block);
  if (own != variant.instances.end()) spec.instances = own->instances;
  return spec;
}

}  // namespace

RegisterMap register_map(const Target& target, const DriverFacts& facts) {
  const auto bases = [](std::span<const uint32_t> discovered, std::span<const uint32_t> built_in) {
    return discovered.empty() ? built_in : discovered;
  };
  RegisterMap map;
  map.add(target.gc_header, bases(facts.gc_bases, target.family.gc_bases));
  if (!target.family.athub_header.empty()) {
    map.add(target.family.athub_header, bases(facts.athub_bases, target.family.athub_bases));
  }
  return map;
}

Chip::Chip(const Target& target, const Topology& topology, const DriverFacts& facts)
    : target(target),
      family(target.family),
      name(target.name),
      registers(register_map(target, facts)),
      topology(checked(topology, target, registers)),
      facts(facts),
      broadcast{registers["GRBM_GFX_INDEX"].address, grbm_index(registers["GRBM_GFX_INDEX"], {})},
      perfmon(perfmon_controls(*this)) {
  uint32_t units = 0;
  for (const BlockSpec& common : family.blocks) {
    const BlockSpec spec = for_variant(common, target.variant);
    if (spec.instances == 0 || !is_addressable(spec, registers)) continue;
    if (spec.scope == Scope::kWgp && facts.ambiguous_wgps) continue;
    Block& added = blocks_[spec.id].emplace(spec, this->topology, registers);
    added.first_unit = units;
    units += added.instances;
    if (added.instances > Block::kMaxInstances || added.instances * added.place_count > Block::kMaxCopies ||
        units > kMaxUnits) {
      throw std::logic_error(text(name, ": the table has too many block instances"));
    }
  }
}

const Block& Chip::block(std::string_view block_name) const {
  const auto spec = std::ranges::find(family.blocks, block_name, &BlockSpec::name);
  if (spec != family.blocks.end()) return block(spec->id);
  throw std::runtime_error(text(name, " has no block ", block_name.substr(0, 64), "; it has", block_names()));
}

void Chip::refuse_block(uint32_t id) const {
  const auto spec = std::ranges::find(family.blocks, id, &BlockSpec::id);
  const bool in_family = spec != family.blocks.end();
  if (in_family && spec->scope == Scope::kWgp) {
    throw std::runtime_error(text(name, ": block ", spec->name,
                                  " cannot be read safely, since GPUs like this one ",
                                  "have different WGPs fused off; register the agent with its PCI address"));
  }
  if (in_family && for_variant(*spec, target.variant).instances != 0) {
    throw std::runtime_error(text(name, ": block ", spec->name,
                                  " needs a register base from the driver's IP ",
                                  "discovery, which could not be read for this GPU"));
  }
  throw std::runtime_error(text(name, " has no block ", hw::block_name(id), "; it has", block_names()));
}

std::string Chip::block_names() const {
  std::string names;
  for (const auto& block : blocks_) {
    if (block) names += text(" ", block->name);
  }
  return names;
}

}  // namespace aqlprof::hw
