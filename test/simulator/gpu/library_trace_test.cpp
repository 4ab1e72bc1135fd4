// The library's thread-trace packets, run on the simulated GPU and read by the decoder.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "simulator/gpu/decoded.h"
#include "simulator/gpu/property.h"

namespace aqlprof::sim::gpu {
namespace {

using Bytes = std::vector<uint8_t>;
using Packet = hsa_ext_amd_aql_pm4_packet_t;
using Parameters = std::map<uint32_t, uint32_t>;

constexpr uint32_t kTargetCu = HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_COMPUTE_UNIT_TARGET;
constexpr uint32_t kEngines = HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SE_MASK;
constexpr uint32_t kSimds = HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SIMD_SELECTION;
constexpr uint32_t kSize = HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE;
constexpr uint32_t kCounter = HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_PERFCOUNTER_NAME;
constexpr uint32_t kBuffers = AQLPROFILE_ATT_PARAMETER_NAME_NUM_BUFFERS;
constexpr uint32_t kKiB = 1024;

void append(Bytes& bytes, const void* more, size_t size) {
  bytes.insert(bytes.end(), static_cast<const uint8_t*>(more), static_cast<const uint8_t*>(more) + size);
}

class Tracing {
 public:
  Tracing(const Silicon& silicon, const Parameters& settings) : rig(silicon), agent(hsa_agent_for(silicon)) {
    std::vector<aqlprofile_att_parameter_t> parameters;
    for (const auto& [name, value] : settings) {
      parameters.push_back({static_cast<hsa_ven_amd_aqlprofile_parameter_name_t>(name), {value}});
    }
    require(aqlprofile_att_create_packets(&handle, &packets,
                                          {agent, parameters.data(), uint32_t(settings.size())}, rig_allocate,
                                          rig_release, rig_copy, &rig));
  }
  ~Tracing() { aqlprofile_att_delete_packets(handle); }

  void run(const Packet& packet) { rig.device.run_packet(queue, &packet); }

  void mark_code_object(const aqlprofile_att_codeobj_data_t& object) {
    aqlprofile_handle_t marker{};
    Packet packet{};
    require(aqlprofile_att_codeobj_marker(&packet, &marker, object, rig_allocate, rig_release, &rig));
    run(packet);
    aqlprofile_att_delete_packets(marker);
  }

  // Appends to each engine's data.
  hsa_status_t collect() {
    const auto keep = [](uint32_t engine, void* bytes, uint64_t size, void* self) {
      append(static_cast<Tracing*>(self)->data[engine], bytes, size);
      return HSA_STATUS_SUCCESS;
    };
    return aqlprofile_att_iterate_data(handle, keep, this);
  }

  uint64_t share_of(uint32_t engine, uint64_t waves) const {
    const uint32_t per_xcc = rig.plan.silicon().engines_per_xcc;
    return rig.plan.waves_on_engine({engine / per_xcc, engine % per_xcc}, waves);
  }

  Rig rig;
  hsa_agent_t agent;
  QueueId queue = Rig::kQueue;
  aqlprofile_handle_t handle{};
  aqlprofile_att_control_aql_packets_t packets{};
  std::map<uint32_t, Bytes> data;
};

TEST(AnyTrace, HoldsTheWavesAndMarkersOfTheSelectedEngines) {
  check_property([] {
    const Silicon silicon = pick_chip(false);
    const uint32_t engines = silicon.xccs * silicon.engines_per_xcc;
    uint32_t mask = 0;
    for (uint32_t count = pick(1, 3); count > 0; --count) mask |= 1U << pick(0, engines - 1);
    const uint32_t waves = pick(4 * 16 * engines, 100 * engines);
    Parameters parameters = {{kEngines, mask}, {kSize, 768 * kKiB}, {kTargetCu, 0}, {kSimds, pick(1, 3)}};
    if (silicon.target.starts_with("gfx9") && pick(0, 1) == 1) parameters[kCounter] = 0xF000'0004;
    Tracing tracing(silicon, parameters);
    const aqlprofile_att_codeobj_data_t object{
        uint64_t{5} << pick(0, 40), 0x7F12'3456'7000, 0x1'0000'0010, tracing.agent, 0, 1};

    // A second round on another queue shows that the first has ended, and left nothing behind.
    // No packet has a barrier bit or a fence.
    for (const uint32_t launched : {waves + 99, waves}) {
      ++tracing.queue;
      tracing.run(tracing.packets.start_packet);
      tracing.mark_code_object(object);
      const DispatchId dispatch = tracing.rig.begin(launched, tracing.queue);
      tracing.run(tracing.packets.stop_packet);
      RC_ASSERT(tracing.rig.device.end_dispatch(dispatch));
    }
    require(tracing.collect());

    uint32_t delivered = 0;
    for (const auto& [engine, bytes] : tracing.data) {
      delivered |= 1U << engine;
      const Decoded trace(silicon.target, bytes);
      RC_ASSERT(trace.damage == "");
      RC_ASSERT(trace.waves.size() == tracing.share_of(engine, waves));
      RC_ASSERT(trace.instructions(decode::InstructionClass::kValu) > 0U);
      RC_ASSERT(trace.markers.at(0).kind == decode::MarkerKind::kSignature);
      const auto load =
          std::ranges::find(trace.markers, decode::MarkerKind::kCodeObjectLoad, &decode::Marker::kind);
      RC_ASSERT(load != trace.markers.end());
      RC_ASSERT(std::tuple(load->value, load->address, load->size) ==
                std::tuple(object.id, object.addr, object.size));
    }
    RC_ASSERT(delivered == mask);
  });
}

TEST(AnyTrace, InOccupancyModeHasWavesAndMarkersAndNoInstructions) {
  for (const char* target : {"gfx90a", "gfx1010", "gfx1030", "gfx1100", "gfx1201"}) {
    Tracing tracing(
        uniform(target, 1, 1, 1, 0xFF),
        {{kEngines, 1}, {kSize, 768 * kKiB}, {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_OCCUPANCY_MODE, 1}});
    tracing.run(tracing.packets.start_packet);
    tracing.rig.dispatch(100);
    tracing.run(tracing.packets.stop_packet);
    require(tracing.collect());
    const Decoded trace(target, tracing.data[0]);
    EXPECT_EQ(trace.waves.size(), 100U) << target;
    EXPECT_THAT(trace.markers, testing::Not(testing::IsEmpty())) << target;
    EXPECT_EQ(trace.instructions(decode::InstructionClass::kValu), 0U) << target;
  }
}

class FullBuffer : public testing::TestWithParam<std::string> {};

TEST_P(FullBuffer, IsReportedAndDelivered) {
  Tracing tracing(uniform(GetParam(), 1, 2, 1, 0xFF), {{kEngines, 2}, {kSize, 384 * kKiB}});
  tracing.run(tracing.packets.start_packet);
  tracing.rig.dispatch(1'000'000);
  tracing.run(tracing.packets.stop_packet);
  EXPECT_EQ(tracing.collect(), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_THAT(last_error(), testing::HasSubstr("engine 1"));
  EXPECT_GE(tracing.data[1].size(), 128 * kKiB);
  EXPECT_GT(Decoded(GetParam(), tracing.data[1]).waves.size(), 10'000);
}

INSTANTIATE_TEST_SUITE_P(Generations, FullBuffer,
                         testing::Values("gfx90a", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"));

class Ring : public testing::TestWithParam<std::tuple<std::string, uint32_t>> {};

TEST_P(Ring, DeliversATraceTenTimesTheSizeOfABuffer) {
  const auto& [target, buffers] = GetParam();
  const uint32_t xccs = target == "gfx942" ? 2 : 1;
  const uint32_t engine = 2 * xccs - 1;
  Tracing tracing(uniform(target, xccs, 2, 1, 0xFF),
                  {{kEngines, 1 << engine}, {kSize, 128 * kKiB}, {kBuffers, buffers}});

  uint64_t prefix = 0;
  Packet query{};
  std::array<Packet, 8> swaps{};
  std::array<Packet*, swaps.size()> pointers{};
  std::iota(pointers.begin(), pointers.end(), swaps.data());
  uint64_t swap_count = swaps.size();
  require(aqlprofile_att_get_buffer_packets(&prefix, &query, pointers.data(), &swap_count, tracing.handle,
                                            engine, 0));
  Bytes& bytes = tracing.data[engine];
  if (prefix != 0) append(bytes, &prefix, sizeof prefix);

  constexpr uint32_t kWavesPerEngine = 190'000;
  tracing.run(tracing.packets.start_packet);
  const DispatchId dispatch = tracing.rig.begin(kWavesPerEngine * 2 * xccs);
  aqlprofile_att_buffer_status_t status{};
  while (!tracing.rig.device.end_dispatch(dispatch)) {
    tracing.run(query);
    require(aqlprofile_att_update_buffer_status(&status, tracing.handle, engine, 0));
    ASSERT_TRUE(status.needs_swap);
    EXPECT_FALSE(status.is_too_late);
    tracing.run(swaps[status.num_swaps % swap_count]);
    append(bytes, status.data, status.read_size);
  }
  tracing.run(tracing.packets.stop_packet);
  require(tracing.collect());

  const Decoded trace(target, bytes);
  EXPECT_GE(bytes.size(), 10 * status.read_size);
  EXPECT_EQ(trace.damage, "");
  EXPECT_EQ(trace.waves.size(), kWavesPerEngine);
}

INSTANTIATE_TEST_SUITE_P(Generations, Ring,
                         testing::Combine(testing::Values("gfx942", "gfx1201"), testing::Values(2, 3)));

}  // namespace
}  // namespace aqlprof::sim::gpu
