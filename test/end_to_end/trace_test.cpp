// Thread traces, from the library's packets through the GPU to the decoder.
#include <gmock/gmock.h>

#include "end_to_end/v2_counters.h"
#include "profiler/decode/decoder.h"

namespace aqlprof::test {
namespace {

using ThreadTrace = OnEveryGpu;
using Bytes = std::vector<uint8_t>;

constexpr auto kEngineMask = HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SE_MASK;
constexpr auto kBufferSize = HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_ATT_BUFFER_SIZE;

uint32_t all_engines(const Rig& rig) { return UINT32_MAX >> (32 - rig.engines()); }

// Works for the GPU's memory too.
void append(Bytes& trace, const void* bytes, size_t size) {
  trace.resize(trace.size() + size);
  hsa_app::check(hsa_memory_copy(trace.data() + trace.size() - size, bytes, size), "copy a trace");
}

struct V2Trace {
  V2Trace(Rig& rig, const std::vector<aqlprofile_att_parameter_t>& parameters) {
    using hsa_app::ProfileMemory;
    const aqlprofile_att_profile_t profile{rig.gpu.agent(), parameters.data(),
                                           static_cast<uint32_t>(parameters.size())};
    hsa_app::require(aqlprofile_att_create_packets(&handle, &packets, profile, ProfileMemory::allocate,
                                                   ProfileMemory::release, ProfileMemory::copy, &rig.memory));
  }
  ~V2Trace() { aqlprofile_att_delete_packets(handle); }

  hsa_status_t collect() {
    const auto keep = [](uint32_t engine, void* bytes, uint64_t size, void* self) {
      append(static_cast<V2Trace*>(self)->engines[engine], bytes, size);
      return HSA_STATUS_SUCCESS;
    };
    return aqlprofile_att_iterate_data(handle, keep, this);
  }

  aqlprofile_handle_t handle{};
  aqlprofile_att_control_aql_packets_t packets{};
  std::map<uint32_t, Bytes> engines;
};

struct Decoded : decode::Listener {
  Decoded(const Rig& rig, const Bytes& trace) {
    decode::Decoder decoder(*this, decode::generation_of(rig.target()));
    decoder.feed(trace);
    waves = decoder.finish().waves;
  }
  void marker(const decode::Marker& marker) override { markers.push_back(marker); }
  void notice(const decode::Notice& notice) override { notices.push_back(notice.cause); }

  uint64_t waves = 0;
  std::vector<decode::Marker> markers;
  std::vector<std::string> notices;
};

uint64_t waves_in(const Rig& rig, const Bytes& trace) {
  const Decoded decoded(rig, trace);
  EXPECT_THAT(decoded.notices, testing::IsEmpty());
  return decoded.waves;
}

TEST_F(ThreadTrace, DecodesToTheWavesThatTheTracedEnginesCounted) {
  for (Rig& rig : rigs) {
    const aqlprofile_agent_handle_t agent = register_gpu(rig);
    const V2Counters counters(rig, agent, events_of(agent, "SQ", kSqWaves));
    for (const uint32_t mask : {all_engines(rig), 1U | 1U << (rig.engines() - 1)}) {
      V2Trace trace(rig, {{kEngineMask, {mask}}, {kBufferSize, {32 << 20}}});
      rig.queue.submit(counters.packets.start_packet);
      rig.queue.submit(trace.packets.start_packet);
      rig.queue.submit(rig.launch(1001));
      rig.queue.submit(trace.packets.stop_packet);
      rig.queue.submit(counters.packets.read_packet);
      rig.queue.run(counters.packets.stop_packet);
      hsa_app::require(trace.collect());

      std::map<uint32_t, uint64_t> expected = counters.waves_by_engine();
      std::erase_if(expected, [&](const auto& engine) { return (mask >> engine.first & 1) == 0; });
      std::map<uint32_t, uint64_t> decoded;
      for (const auto& [engine, bytes] : trace.engines) decoded[engine] = waves_in(rig, bytes);
      EXPECT_EQ(counters.waves(), 1001U);
      EXPECT_EQ(decoded, expected);
    }
  }
}

TEST_F(ThreadTrace, WorksThroughTheExtensionTable) {
  for (const Rig& rig : rigs) {
    const hsa_ven_amd_aqlprofile_parameter_t mask{kEngineMask, all_engines(rig)};
    hsa_ven_amd_aqlprofile_profile_t profile{
        rig.gpu.agent(), HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_TRACE, nullptr, 0, &mask, 1};
    hsa_app::require(table().hsa_ven_amd_aqlprofile_start(&profile, nullptr));
    profile.output_buffer.size = 32 << 20;
    const hsa_app::Buffer commands = rig.gpu.command_memory(profile.command_buffer.size);
    const hsa_app::Buffer output = rig.gpu.device_memory(profile.output_buffer.size);
    profile.command_buffer.ptr = commands.get();
    profile.output_buffer.ptr = output.get();
    Packet start{};
    Packet stop{};
    hsa_app::require(table().hsa_ven_amd_aqlprofile_start(&profile, &start));
    hsa_app::require(table().hsa_ven_amd_aqlprofile_stop(&profile, &stop));
    rig.queue.submit(start, 0);
    rig.queue.submit(rig.launch(777), hsa_app::kFences);
    rig.queue.run(stop, 0);

    std::vector<Bytes> engines;
    const auto keep = [](auto, hsa_ven_amd_aqlprofile_info_data_t* data, void* all) {
      append(static_cast<std::vector<Bytes>*>(all)->emplace_back(), data->trace_data.ptr,
             data->trace_data.size);
      return HSA_STATUS_SUCCESS;
    };
    hsa_app::require(table().hsa_ven_amd_aqlprofile_iterate_data(&profile, keep, &engines));
    uint64_t waves = 0;
    for (const Bytes& bytes : engines) waves += waves_in(rig, bytes);
    EXPECT_EQ(engines.size(), rig.engines());
    EXPECT_EQ(waves, 777U);
  }
}

TEST_F(ThreadTrace, CarriesCodeObjectMarkers) {
  using hsa_app::ProfileMemory;
  for (Rig& rig : rigs) {
    V2Trace trace(rig, {{kEngineMask, {1}}, {kBufferSize, {4 << 20}}});
    const aqlprofile_att_codeobj_data_t object{42, 0x7f1234567000, 0x3000, rig.gpu.agent(), 0, 1};
    Packet marker{};
    aqlprofile_handle_t handle{};
    hsa_app::require(aqlprofile_att_codeobj_marker(&marker, &handle, object, ProfileMemory::allocate,
                                                   ProfileMemory::release, &rig.memory));
    rig.queue.submit(trace.packets.start_packet, hsa_app::kBarrier);
    rig.queue.submit(marker, 0);
    rig.queue.submit(rig.launch(100));
    rig.queue.run(trace.packets.stop_packet, hsa_app::kBarrier);
    aqlprofile_att_delete_packets(handle);
    hsa_app::require(trace.collect());

    const auto is_ours = [&](const decode::Marker& found) {
      return found.kind == decode::MarkerKind::kCodeObjectLoad && found.value == object.id &&
             found.address == object.addr && found.size == object.size && found.from_start;
    };
    EXPECT_EQ(std::ranges::count_if(Decoded(rig, trace.engines.at(0)).markers, is_ours), 1);
  }
}

TEST_F(ThreadTrace, AFullBufferKeepsWhatItCaptured) {
  for (Rig& rig : rigs) {
    V2Trace trace(rig, {{kEngineMask, {1}}, {kBufferSize, {384 << 10}}});
    rig.queue.submit(trace.packets.start_packet);
    rig.queue.submit(rig.launch(100'000 * rig.engines()));
    rig.queue.run(trace.packets.stop_packet);
    EXPECT_EQ(trace.collect(), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    EXPECT_GE(trace.engines.at(0).size(), 128U << 10);
    EXPECT_GT(Decoded(rig, trace.engines.at(0)).waves, 1000U);
  }
}

// Swaps buffers from a second queue while the dispatch runs. Returns the first engine's waves, by the
// counters.
uint64_t trace_with_swaps(Rig& rig, V2Trace& trace, uint32_t waves) {
  std::vector<Packet> swaps(8);
  std::vector<Packet*> pointers;
  pointers.reserve(swaps.size());
  for (Packet& swap : swaps) pointers.push_back(&swap);
  uint64_t count = swaps.size();
  uint64_t prefix = 0;
  Packet query{};
  hsa_app::require(
      aqlprofile_att_get_buffer_packets(&prefix, &query, pointers.data(), &count, trace.handle, 0, 0));
  if (prefix != 0) append(trace.engines[0], &prefix, sizeof prefix);

  const aqlprofile_agent_handle_t agent = register_gpu(rig);
  const V2Counters counters(rig, agent, events_of(agent, "SQ", kSqWaves));
  const hsa_app::Queue swapper(rig.gpu);
  const hsa_app::Signal ended;
  rig.queue.submit(counters.packets.start_packet);
  rig.queue.run(trace.packets.start_packet);
  rig.queue.submit(rig.launch(waves), hsa_app::kBarrier, ended);
  for (bool more = true; more;) {
    more = hsa_signal_load_scacquire(ended) != 0;
    swapper.run(query);
    aqlprofile_att_buffer_status_t status{};
    hsa_app::require(aqlprofile_att_update_buffer_status(&status, trace.handle, 0, 0));
    if (!status.needs_swap) continue;
    EXPECT_FALSE(status.is_too_late);
    swapper.run(swaps[status.num_swaps % count]);
    append(trace.engines[0], status.data, status.read_size);
    more = true;
  }
  rig.queue.submit(trace.packets.stop_packet);
  rig.queue.submit(counters.packets.read_packet);
  rig.queue.run(counters.packets.stop_packet);
  hsa_app::require(trace.collect());
  return counters.waves_by_engine().at(0);
}

TEST_F(ThreadTrace, DoubleBufferedArrivesWholeAtTenTimesItsBuffers) {
  constexpr uint32_t kBuffers = 3;
  constexpr uint32_t kBytes = 128 << 10;
  const auto buffers =
      static_cast<hsa_ven_amd_aqlprofile_parameter_name_t>(AQLPROFILE_ATT_PARAMETER_NAME_NUM_BUFFERS);
  const std::vector<aqlprofile_att_parameter_t> parameters = {
      {kEngineMask, {1}}, {kBufferSize, {kBytes}}, {buffers, {kBuffers}}};
  for (Rig& rig : rigs) {
    if (rig.generation() == 10 || rig.generation() == 11) {
      EXPECT_THROW(V2Trace(rig, parameters), std::runtime_error);
      continue;
    }
    V2Trace trace(rig, parameters);
    const uint64_t counted = trace_with_swaps(rig, trace, 640'000 * rig.engines());
    EXPECT_GE(trace.engines[0].size(), 10U * kBuffers * kBytes);
    EXPECT_EQ(waves_in(rig, trace.engines[0]), counted);
  }
}

}  // namespace
}  // namespace aqlprof::test
