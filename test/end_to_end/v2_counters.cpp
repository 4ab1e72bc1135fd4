#include "end_to_end/v2_counters.h"

namespace aqlprof::test {

using hsa_app::ProfileMemory;
using hsa_app::require;

aqlprofile_agent_handle_t register_gpu(const Rig& rig) {
  const auto property = [&](const char* name) { return static_cast<uint32_t>(rig.node.at(name)); };
  const std::string target = rig.target();
  const aqlprofile_agent_info_v1_t record{target.c_str(),
                                          rig.xccs(),
                                          rig.engines(),
                                          property("simd_count") / property("simd_per_cu"),
                                          property("simd_arrays_per_engine"),
                                          property("domain"),
                                          property("location_id")};
  aqlprofile_agent_handle_t agent{};
  require(aqlprofile_register_agent_info(&agent, &record, AQLPROFILE_AGENT_VERSION_V1));
  return agent;
}

std::vector<aqlprofile_pmc_event_t> events_of(aqlprofile_agent_handle_t agent, const char* block,
                                              uint32_t id) {
  aqlprofile_pmc_profile_t question{.agent = agent};
  hsa_ven_amd_aqlprofile_id_query_t query{.name = block};
  require(aqlprofile_get_pmc_info(&question, AQLPROFILE_INFO_BLOCK_ID, &query));

  std::vector<aqlprofile_pmc_event_t> events;
  for (uint32_t instance = 0; instance < query.instance_count; ++instance) {
    events.push_back({instance, id, {}, static_cast<hsa_ven_amd_aqlprofile_block_name_t>(query.id)});
    bool valid = false;
    require(aqlprofile_validate_pmc_event(agent, &events.back(), &valid));
    EXPECT_TRUE(valid);
  }

  uint32_t counters = 0;
  question = {agent, events.data(), 1};
  require(aqlprofile_get_pmc_info(&question, AQLPROFILE_INFO_BLOCK_COUNTERS, &counters));
  EXPECT_GE(counters, 2U);
  return events;
}

V2Counters::V2Counters(Rig& rig, aqlprofile_agent_handle_t agent,
                       const std::vector<aqlprofile_pmc_event_t>& events)
    : engines_per_xcc_(rig.engines() / rig.xccs()), agent_(agent) {
  require(aqlprofile_pmc_create_packets(
      &handle_, &packets, {agent, events.data(), static_cast<uint32_t>(events.size())},
      ProfileMemory::allocate, ProfileMemory::release, ProfileMemory::copy, &rig.memory));
}

std::vector<Sample> V2Counters::samples() const {
  struct Walk {
    aqlprofile_agent_handle_t agent;
    std::vector<Sample> samples;
  } walk{agent_, {}};
  const auto keep = [](aqlprofile_pmc_event_t event, uint64_t id, uint64_t value, void* user) {
    const auto place = [](int, int, int extent, int coordinate, const char* dimension, void* sample) {
      EXPECT_LT(coordinate, extent);
      static_cast<Sample*>(sample)->place[dimension] = coordinate;
      return HSA_STATUS_SUCCESS;
    };
    auto& [agent, samples] = *static_cast<Walk*>(user);
    samples.push_back({event, value, {}});
    return aqlprofile_iterate_event_coord(agent, event, id, place, &samples.back());
  };
  require(aqlprofile_pmc_iterate_data(handle_, keep, &walk));
  return walk.samples;
}

std::map<uint32_t, uint64_t> V2Counters::waves_by_engine() const {
  std::map<uint32_t, uint64_t> engines;
  for (Sample& sample : samples()) {
    if (sample.event.block_name == HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ &&
        sample.event.event_id == kSqWaves) {
      engines[sample.place["XCD"] * engines_per_xcc_ + sample.place.at("SE")] += sample.value;
    }
  }
  return engines;
}

uint64_t V2Counters::waves() const {
  uint64_t sum = 0;
  for (const auto& [engine, waves] : waves_by_engine()) sum += waves;
  return sum;
}

}  // namespace aqlprof::test
