// Any agent, events and parameters, through both APIs: a status, and nothing leaked.
#include <fuzzer/FuzzedDataProvider.h>

#include <bit>

#include "library/api/arena.h"
#include "library/hw/target.h"
#include "support/fake_hsa.h"

namespace {

using aqlprof::test::Arena;

struct Input : FuzzedDataProvider {
  using FuzzedDataProvider::FuzzedDataProvider;

  // Mostly in range, so that requests get past validation.
  uint32_t near(uint32_t most) {
    return ConsumeIntegral<uint8_t>() == 0xFF ? ConsumeIntegral<uint32_t>()
                                              : ConsumeIntegralInRange<uint32_t>(0, most);
  }
};

struct Agents {
  aqlprofile_agent_handle_t registered;
  hsa_agent_t hsa;
};

// Agents are never released, so there is a fixed set: eight topologies, sane and not, for each target.
Agents pick_agents(Input& input) {
  static const std::vector<Agents> agents = [] {
    std::vector<Agents> all;
    for (const aqlprof::hw::Target& target : aqlprof::hw::targets()) {
      for (const aqlprof::hw::Topology& t : {target.typical_topology,
                                             {1, 1, 1, 1},
                                             {8, 512, 4, 65536},
                                             {1, 16, 4, 2048},
                                             {2, 6, 1, 7},
                                             {1, 2, 2, 6, {{{0, 0x33}, {0xC0000000, 0}}}},
                                             {1, 2, 1, 2, {{{0}, {3}}}},
                                             {0, 0, 0, 0}}) {
        const aqlprofile_agent_info_v2_t info{
            target.name,         t.xccs, t.engines, t.compute_units,
            t.arrays_per_engine, 0xFFFF, 0xFFF8,    std::bit_cast<aqlprofile_cu_bitmap_t>(t.active_cus)};
        all.push_back({{},
                       aqlprof::test::add_fake_agent(
                           {target.name, t.xccs, t.engines, t.arrays_per_engine, t.compute_units})});
        aqlprofile_register_agent_info(&all.back().registered, &info, AQLPROFILE_AGENT_VERSION_V2);
      }
    }
    return all;
  }();
  return agents[input.ConsumeIntegralInRange<size_t>(0, agents.size() - 1)];
}

constexpr auto kAccept = [](auto...) { return HSA_STATUS_SUCCESS; };

void count(Input& input, const Agents& agents, const std::vector<aqlprofile_pmc_event_t>& events,
           Arena& arena) {
  aqlprofile_handle_t handle{};
  aqlprofile_pmc_aql_packets_t packets;
  aqlprofile_pmc_create_packets(&handle, &packets,
                                {agents.registered, events.data(), uint32_t(events.size())}, Arena::allocate,
                                Arena::release, Arena::copy, &arena);
  aqlprofile_pmc_iterate_data(handle, kAccept, nullptr);
  if (!events.empty())
    aqlprofile_iterate_event_coord(agents.registered, events[0], input.near(999), kAccept, nullptr);
  aqlprofile_pmc_delete_packets(handle);
}

void trace(Input& input, const Agents& agents, const std::vector<aqlprofile_att_parameter_t>& parameters,
           Arena& arena) {
  aqlprofile_handle_t handle{};
  aqlprofile_att_control_aql_packets_t packets;
  if (aqlprofile_att_create_packets(
          &handle, &packets, {agents.hsa, parameters.data(), uint32_t(parameters.size())}, Arena::allocate,
          Arena::release, Arena::copy, &arena) != HSA_STATUS_SUCCESS) {
    return;
  }
  input.ConsumeData(arena.given[0].memory, arena.given[0].bytes);
  aqlprofile_att_buffer_status_t status;
  aqlprofile_att_update_buffer_status(&status, handle, input.near(2), 0);
  if (arena.given[1].bytes <= Arena::kLargestBacked) aqlprofile_att_iterate_data(handle, kAccept, nullptr);
  aqlprofile_att_delete_packets(handle);
}

void stream(Input& input, const Agents& agents, const std::vector<aqlprofile_pmc_event_t>& events,
            Arena& arena) {
  aqlprofile_handle_t handle{};
  aqlprofile_spm_buffer_desc_t descriptor;
  aqlprofile_spm_aql_packets_t packets;
  aqlprofile_spm_parameter_t interval{AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL, input.near(1 << 16)};
  if (aqlprofile_spm_create_packets(&handle, &descriptor, &packets,
                                    {agents.registered, agents.hsa, events.data(), events.size(), &interval,
                                     1, 0, Arena::allocate, Arena::release, Arena::copy, &arena},
                                    0) != HSA_STATUS_SUCCESS) {
    return;
  }
  // What it wrote, it can read. A descriptor that is then damaged leads nowhere outside the data.
  uint64_t bytes = 0;
  if (aqlprofile_spm_decode_query(descriptor, AQLPROFILE_SPM_DECODE_QUERY_SEG_SIZE, &bytes) !=
      HSA_STATUS_SUCCESS)
    std::abort();
  static_cast<uint8_t*>(descriptor.data)[input.ConsumeIntegralInRange(0, 63)] ^=
      input.ConsumeIntegral<uint8_t>();
  std::vector<std::byte> data(bytes);
  aqlprofile_spm_decode_stream_v1(
      descriptor, [](auto...) {}, data.data(), data.size(), nullptr);
  uint64_t count = 0;
  aqlprofile_spm_get_values(descriptor, data.data(), data.size(), nullptr, &count);
  aqlprofile_spm_get_values(descriptor, data.data(), data.size(), std::vector<uint64_t>(count).data(),
                            &count);
  aqlprofile_spm_delete_packets(handle);
}

void use_v1(Input& input, hsa_ven_amd_aqlprofile_profile_t profile) {
  hsa_ext_amd_aql_pm4_packet_t packet;
  if (hsa_ven_amd_aqlprofile_start(&profile, nullptr) != HSA_STATUS_SUCCESS) return;
  const bool counting = profile.type == HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC;
  std::vector<uint64_t> commands(profile.command_buffer.size / 8);
  std::vector<uint64_t> output(profile.output_buffer.size / 8);
  profile.command_buffer.ptr = commands.data();
  profile.output_buffer.ptr = output.data();
  if (!counting)
    profile.output_buffer = {reinterpret_cast<void*>(0x100000), input.ConsumeIntegral<uint32_t>()};
  // The sizes that it reported are enough.
  if (hsa_ven_amd_aqlprofile_start(&profile, &packet) != HSA_STATUS_SUCCESS && counting) std::abort();
  hsa_ven_amd_aqlprofile_read(&profile, &packet);
  hsa_ven_amd_aqlprofile_stop(&profile, &packet);
  hsa_ven_amd_aqlprofile_iterate_data(&profile, kAccept, nullptr);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Input input(data, size);
  const Agents agents = pick_agents(input);
  const int api = input.ConsumeIntegralInRange(0, 4);
  Arena arena{.calls_until_failure = input.ConsumeIntegralInRange(-1, 20)};

  std::vector<aqlprofile_pmc_event_t> events(input.ConsumeIntegralInRange(0, 12));
  std::vector<hsa_ven_amd_aqlprofile_event_t> v1_events;
  for (auto& event : events) {
    const std::array words{input.near(3), input.near(70), input.near(20) / 10, input.near(54)};
    std::memcpy(&event, words.data(), sizeof event);
    v1_events.push_back(
        std::bit_cast<hsa_ven_amd_aqlprofile_event_t>(std::array{words[3], words[0], words[1]}));
  }
  std::vector<aqlprofile_att_parameter_t> parameters(input.ConsumeIntegralInRange(0, 12));
  for (auto& parameter : parameters) {
    const uint32_t choice = input.near(16);
    const std::array words{choice >= 14 && choice <= 16 ? choice + 226 : choice,
                           input.near(choice == 10 ? 1 << 20 : 4)};
    std::memcpy(&parameter, words.data(), sizeof parameter);
  }
  const auto* v1_parameters = reinterpret_cast<const hsa_ven_amd_aqlprofile_parameter_t*>(parameters.data());

  if (api == 0) count(input, agents, events, arena);
  if (api == 1) trace(input, agents, parameters, arena);
  if (api == 4) stream(input, agents, events, arena);
  if (api == 2 || api == 3) {
    use_v1(input, {agents.hsa,
                   api == 2 ? HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC : HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_TRACE,
                   v1_events.data(), uint32_t(events.size()), v1_parameters, uint32_t(parameters.size())});
  }
  if (arena.live != 0) std::abort();
  return 0;
}
