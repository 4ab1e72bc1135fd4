#include "profiler/metrics/counter_blocks.h"

#include <fmt/format.h>

#include <algorithm>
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

std::optional<Block> query_block(aqlprofile_agent_handle_t agent, const std::string& name) {
  hsa_ven_amd_aqlprofile_id_query_t query{name.c_str()};
  aqlprofile_pmc_profile_t profile{agent};
  if (aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_ID, &query) != HSA_STATUS_SUCCESS) return {};
  Block block{name, query.id, query.instance_count};
  const aqlprofile_pmc_event_t event = library_event({block.id});
  profile = {agent, &event, 1};
  check(aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_COUNTERS, &block.slots));
  return block;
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
  topology_.target = product_named(topology_.target).target.name;
  const aqlprofile_agent_info_t info{topology_.target.c_str(), topology_.xcc_count, topology_.se_count,
                                     topology_.cu_count, topology_.arrays_per_se};
  aqlprofile_agent_handle_t agent{};
  check(aqlprofile_register_agent(&agent, &info));
  agent_ = agent.handle;

  Traits traits = builtin_traits(topology_.target);
  for (const std::string& name : traits.blocks) {
    if (const auto block = query_block(agent, name)) blocks_.push_back(*block);
  }
  if (blocks_.empty()) check(HSA_STATUS_ERROR);  // the library says what is wrong with the topology
  for (Block& block : blocks_) {
    const auto follows = [&](const char* rule) {
      return std::count(traits.rules[rule].begin(), traits.rules[rule].end(), block.name) > 0;
    };
    block.accumulates = follows("accumulates");
    block.broadcast = follows("broadcast");
    if (follows("one-slot")) block.slots = 1;
    if (follows("byte-ids")) block.max_event = UINT8_MAX;
    if (!follows("exclusive")) continue;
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
    throw std::runtime_error(fmt::format("{} has no block {}", topology_.target, id));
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
