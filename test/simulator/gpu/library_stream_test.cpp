// The library's stream packets, run on the simulated GPU and read by the library's decoder.
#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

#include "simulator/gpu/pattern.h"
#include "simulator/gpu/property.h"
#include "simulator/gpu/streamer.h"

namespace aqlprof::sim::gpu {
namespace {

// By event, XCC, engine, array and WGP.
using Totals = std::map<std::tuple<uint64_t, uint32_t, uint32_t, uint32_t, uint32_t>, uint64_t>;

Silicon pick_streaming_chip() {
  if (pick(0, 1) == 0)
    return uniform(pick(0, 1) == 0 ? "gfx942" : "gfx950", pick(1, 3), 4, 1, 0x3FF & ~(1U << pick(0, 10)));
  Silicon silicon =
      uniform(pick(0, 1) == 0 ? "gfx1200" : "gfx1201", 1, pick(1, 4), pick(1, 2), (1U << 2 * pick(2, 4)) - 1);
  silicon.cu_masks.back() &= ~(pick(0, 1) * 3);
  return silicon;
}

// Any that the library streams, on their own.
std::vector<aqlprofile_pmc_event_t> pick_events(aqlprofile_agent_handle_t agent) {
  std::vector<aqlprofile_pmc_event_t> events;
  for (const uint32_t blocks = pick(1, 4); events.size() < 2 * blocks;) {
    aqlprofile_pmc_event_t event{};
    event.block_name =
        static_cast<hsa_ven_amd_aqlprofile_block_name_t>(all_blocks()[pick(0, all_blocks().size() - 1)].id);
    for (uint32_t tries = pick(1, 8); tries > 0; --tries) {
      event.block_index = pick(0, 1) * pick(0, 1) * pick(0, 17) + pick(0, 1);
      event.event_id = pick(0, 2) == 0 ? kSqWaves : pick(2, 63);
      event.flags.spm_flags.depth = pick(0, 2);
      if (aqlprofile_spm_is_event_supported(agent, event)) events.push_back(event);
    }
  }
  return events;
}

Totals expected_totals(const Floorplan& plan, const std::vector<aqlprofile_pmc_event_t>& events,
                       const Totals& found, uint64_t waves) {
  Totals totals;
  for (const auto& entry : found) {
    const auto [index, xcc, engine, array, wgp] = entry.first;
    const aqlprofile_pmc_event_t& event = events[index];
    const auto named = std::ranges::find(all_blocks(), uint32_t{event.block_name}, &Block::id);
    const Block& block = *find_block(plan.generation(), named->name, event.block_index);
    const Place place{xcc, engine, array, wgp, event.block_index};
    const uint64_t count =
        plan.has(block, place) ? Pattern(plan, waves).count(block, event.event_id, place, {}) : 0;
    totals[entry.first] = count % 65521;
  }
  return totals;
}

Totals take_totals(Rig& rig, aqlprofile_spm_buffer_desc_t descriptor) {
  struct Walk {
    Totals totals;
    uint32_t xcc = 0;
  } walk;
  const auto add = [](uint64_t /*timestamp*/, uint64_t value, uint64_t event, int place, void* to) {
    int at[3];
    aqlprofile_spm_decode_shader_engine(std::max(place, 0), &at[0], &at[1], &at[2]);
    auto& state = *static_cast<Walk*>(to);
    state.totals[{event, state.xcc, at[0], at[1], at[2]}] += value;
  };
  rig.device.with_streamer([&](Streamer& streamer) {
    std::vector<std::byte> data(streamer.most_bytes_waiting());
    for (; walk.xcc < rig.plan.silicon().xccs; ++walk.xcc) {
      require(aqlprofile_spm_decode_stream_v1(descriptor, add, data.data(),
                                              streamer.take(walk.xcc, data).bytes, &walk));
    }
  });
  return walk.totals;
}

TEST(AnyStream, GivesEachEventTheCountOfEachOfItsPlaces) {
  check_property([] {
    const Silicon silicon = pick_streaming_chip();
    RC_LOG() << silicon << "\n";
    Rig rig(silicon);
    const aqlprofile_agent_handle_t agent = register_chip(silicon);
    const std::vector<aqlprofile_pmc_event_t> events = pick_events(agent);
    aqlprofile_spm_parameter_t parameters[] = {
        {AQLPROFILE_SPM_PARAMETER_TYPE_BUFFER_SIZE, 1 << 16},
        {AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL, pick(4000, 30000)}};
    aqlprofile_handle_t handle{};
    aqlprofile_spm_buffer_desc_t descriptor{};
    aqlprofile_spm_aql_packets_t packets{};
    const hsa_status_t status = aqlprofile_spm_create_packets(&handle, &descriptor, &packets,
                                                              {agent,
                                                               {},
                                                               events.data(),
                                                               events.size(),
                                                               parameters,
                                                               2,
                                                               0,
                                                               rig_allocate,
                                                               rig_release,
                                                               rig_copy,
                                                               &rig},
                                                              0);
    RC_PRE(status == HSA_STATUS_SUCCESS || last_error().find("more were asked") == std::string::npos);
    require(status);

    rig.device.with_streamer([](Streamer& streamer) { streamer.set_rings(true); });
    const uint32_t waves = pick(1, 2000);
    rig.dispatch(77);
    rig.device.run_packet(Rig::kQueue, &packets.start_packet);
    rig.dispatch(waves);
    rig.device.run_packet(Rig::kQueue, &packets.stop_packet);
    rig.dispatch(99);

    const Totals found = take_totals(rig, descriptor);
    aqlprofile_spm_delete_packets(handle);
    RC_ASSERT(std::get<0>(found.rbegin()->first) + 1 == events.size());
    RC_ASSERT(found == expected_totals(rig.plan, events, found, waves));
    for (size_t index = 0; index < events.size(); ++index) {
      if (events[index].block_name != kSqBlock || events[index].event_id != kSqWaves) continue;
      uint64_t streamed = 0;
      for (const auto& [place, total] : found) streamed += std::get<0>(place) == index ? total : 0;
      RC_ASSERT(streamed == waves);
    }
  });
}

}  // namespace
}  // namespace aqlprof::sim::gpu
