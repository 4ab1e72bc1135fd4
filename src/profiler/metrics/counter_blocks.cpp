#include "profiler/metrics/counter_blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "base/escape.h"
#include "base/words.h"
#include "library/hw/target.h"
#include "profiler/metrics/builtin.h"
#include "profiler/metrics/library_event.h"

namespace aqlprof::metrics {
namespace {

void check(hsa_status_t status) {
  if (status == HSA_STATUS_SUCCESS) return;
  const char* message = "";
  hsa_ven_amd_aqlprofile_error_string(&message);
  throw std::runtime_error(message);
}

hw::Product product_named(std::string_view name) {
  if (const auto product = hw::find_product(name)) return *product;
  throw std::runtime_error(
      fmt::format("unsupported GPU {}; the supported ones are {}, and their products, such as MI300X",
                  in_quotes(name), fmt::join(supported_targets(), " ")));
}

aqlprofile_agent_handle_t register_topology(const Topology& topology, const hw::Target& target) {
  hw::Topology shape{topology.xcc_count, topology.se_count, topology.arrays_per_se, topology.cu_count};
  const uint32_t arrays = topology.arrays_per_se;
  if (target.shader.is_rdna() && arrays >= 1 && arrays <= 2 && topology.cu_masks.size() <= 8 * arrays) {
    for (uint32_t i = 0; i < topology.cu_masks.size(); ++i)
      shape.active_cus[i / arrays % 4][i % arrays + 2 * (i / arrays / 4)] = topology.cu_masks[i];
    if (!shape.bitmap_fits()) shape.active_cus = {};
  }
  const aqlprofile_agent_info_v2_t info{target.name,
                                        shape.xccs,
                                        shape.engines,
                                        shape.compute_units,
                                        arrays,
                                        topology.pci_domain,
                                        topology.pci_location,
                                        std::bit_cast<aqlprofile_cu_bitmap_t>(shape.active_cus)};
  aqlprofile_agent_handle_t agent{};
  check(aqlprofile_register_agent_info(&agent, &info, AQLPROFILE_AGENT_VERSION_V2));
  return agent;
}

Block query_block(aqlprofile_agent_handle_t agent, const std::string& name) {
  hsa_ven_amd_aqlprofile_id_query_t query{name.c_str()};
  aqlprofile_pmc_profile_t profile{agent};
  check(aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_ID, &query));
  Block block{name, query.id, query.instance_count, query.instance_count};
  const aqlprofile_pmc_event_t event = library_event({block.id});
  profile = {agent, &event, 1};
  check(aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_COUNTERS, &block.slots));
  return block;
}

void apply_traits(Block& block, Traits& traits) {
  const auto follows = [&](const char* rule) { return traits.follows(block.name, rule); };
  block.description = traits.descriptions[block.name];
  block.caveat = traits.caveats[block.name];
  block.accumulates = follows("accumulates");
  if (follows("one-slot")) block.slots = 1;
  block.wide_slots = block.slots - (follows("two-narrow") ? 2 : 0);
  if (follows("by-cu")) block.numbering = Numbering::kByCu;
  if (follows("by-wgp")) block.numbering = Numbering::kByWgp;
}

uint32_t real_instances(const Block& block, const hw::Target& target, const Topology& topology,
                        const Traits& traits) {
  const auto at_most = [&](uint32_t known) {
    return known == 0 ? block.instances : std::min(known, block.instances);
  };
  if (block.id == hw::kTcc || block.id == hw::kGl2c) return at_most(target.memory.l2_channels);
  if (block.id == hw::kGl2a) return at_most(target.memory.l2_arbiters);
  if (block.id == hw::kGcea) return at_most(target.memory.ports);
  if (block.id == hw::kGus && target.memory.lacks_gus) return 0;
  if (traits.follows(block.name, "one-in-array")) return at_most(1);
  if (traits.follows(block.name, "four-in-array")) return at_most(4);
  if (block.numbering != Numbering::kByCu || topology.cu_masks.empty()) return block.instances;
  // The library's count allows for one fused-off CU below the last active one, and there may be more.
  constexpr uint32_t kMostCus = 16;
  const uint32_t last_active =
      std::bit_width(*std::max_element(topology.cu_masks.begin(), topology.cu_masks.end()));
  return std::max(block.instances, std::min(last_active, kMostCus));
}

void complete_properties(Topology& topology, std::map<std::string, double> family) {
  auto& properties = topology.properties;
  const uint32_t arrays = topology.se_count * topology.arrays_per_se;
  const uint32_t cus_per_array = (topology.cu_count + arrays - 1) / arrays;
  properties.merge(family);
  properties.insert({{"num_xcc", topology.xcc_count},
                     {"num_shader_banks", topology.se_count},
                     {"simd_arrays_per_engine", topology.arrays_per_se},
                     {"array_count", arrays},
                     {"cu_count", topology.cu_count},
                     {"cu_per_simd_array", cus_per_array},
                     {"simd_count", topology.cu_count * properties.at("simd_per_cu")}});
}

// Packets that no GPU runs, in host memory: the library then tells their samples.
aqlprofile_handle_t create_packets(aqlprofile_pmc_profile_t profile) {
  const auto allocate = [](void** memory, uint64_t size, aqlprofile_buffer_desc_flags_t, void*) {
    *memory = std::calloc(1, size);
    return *memory != nullptr ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  };
  const auto release = [](void* memory, void*) { std::free(memory); };
  const auto copy = [](void* to, const void* from, size_t size, void*) {
    std::memcpy(to, from, size);
    return HSA_STATUS_SUCCESS;
  };
  aqlprofile_handle_t handle{};
  aqlprofile_pmc_aql_packets_t packets{};
  check(aqlprofile_pmc_create_packets(&handle, &packets, profile, allocate, release, copy, nullptr));
  return handle;
}

struct SampleList {
  aqlprofile_agent_handle_t agent;
  std::vector<Sample> samples;
};

hsa_status_t list_sample(aqlprofile_pmc_event_t event, uint64_t sample_id, uint64_t, void* user) {
  const auto set_coordinate = [](int, int dimension, int, int coordinate, const char*, void* place) {
    static_cast<Coordinates*>(place)->at(dimension) = coordinate;
    return HSA_STATUS_SUCCESS;
  };
  auto& [agent, samples] = *static_cast<SampleList*>(user);
  samples.push_back({own_event(event)});
  return aqlprofile_iterate_event_coord(agent, event, sample_id, set_coordinate, &samples.back().place);
}

}  // namespace

std::vector<std::string> supported_targets() {
  std::vector<std::string> names;
  for (const hw::Target& target : hw::targets()) names.emplace_back(target.name);
  return names;
}

Topology typical_topology(std::string_view target) {
  const auto [row, typical] = product_named(target);
  return {row.name, typical.xccs, typical.engines, typical.compute_units, typical.arrays_per_engine};
}

CounterBlocks::CounterBlocks(Topology topology) : topology_(std::move(topology)) {
  const hw::Target& target = product_named(topology_.target).target;
  topology_.target = target.name;
  agent_ = register_topology(topology_, target).handle;

  Traits traits = builtin_traits(topology_.target);
  for (const hw::BlockSpec& spec : target.family.blocks) {
    try {
      blocks_.push_back(query_block({agent_}, std::string(spec.name)));
    } catch (const std::runtime_error& error) {
      const std::string_view reason = error.what();
      refused_blocks_.emplace(spec.name, reason.substr(0, reason.find("; it has")));
    }
  }
  if (blocks_.empty()) check(HSA_STATUS_ERROR);  // the library says what is wrong with the topology
  std::sort(blocks_.begin(), blocks_.end(), [](const Block& a, const Block& b) { return a.name < b.name; });
  for (Block& block : blocks_) {
    apply_traits(block, traits);
    block.instances = real_instances(block, target, topology_, traits);
    if (!traits.follows(block.name, "exclusive")) continue;
    for (const std::string& other : traits.rules["exclusive"]) {
      if (other != block.name) block.excludes = find_block(other)->id;
    }
  }
  complete_properties(topology_, std::move(traits.properties));
}

const Block& CounterBlocks::block(uint32_t id) const {
  const auto found =
      std::find_if(blocks_.begin(), blocks_.end(), [&](const Block& block) { return block.id == id; });
  if (found == blocks_.end())
    throw std::runtime_error(fmt::format("{} has no block {}", topology_.target, hw::block_name(id)));
  return *found;
}

const Block* CounterBlocks::find_block(std::string_view name) const {
  const std::string wanted = upper_case(name);
  const auto found =
      std::find_if(blocks_.begin(), blocks_.end(), [&](const Block& block) { return block.name == wanted; });
  return found == blocks_.end() ? nullptr : &*found;
}

std::vector<Event> CounterBlocks::events(const Counter& counter) const {
  std::vector<Event> result;
  const uint32_t end = counter.instance ? *counter.instance + 1 : block(counter.block).instances;
  for (uint32_t instance = counter.instance.value_or(0); instance < end; ++instance) {
    result.push_back({counter.block, instance, counter.id, counter.accumulation});
  }
  return result;
}

std::vector<Sample> CounterBlocks::samples_on(uint64_t agent, std::span<const Event> events) {
  std::vector<aqlprofile_pmc_event_t> request(events.size());
  std::transform(events.begin(), events.end(), request.begin(), library_event);
  SampleList list{{agent}, {}};
  const aqlprofile_handle_t packets =
      create_packets({list.agent, request.data(), static_cast<uint32_t>(request.size())});
  const hsa_status_t status = aqlprofile_pmc_iterate_data(packets, list_sample, &list);
  aqlprofile_pmc_delete_packets(packets);
  check(status);
  return std::move(list.samples);
}

}  // namespace aqlprof::metrics
