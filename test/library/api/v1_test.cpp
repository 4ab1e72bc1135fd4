#include "library/api/harness.h"
#include "library/hw/message.h"

namespace aqlprof::test {
namespace {

using namespace hw;
using Datum = hsa_ven_amd_aqlprofile_info_data_t;

hsa_ven_amd_aqlprofile_event_t v1_event(uint32_t block, uint32_t instance, uint32_t id) {
  return std::bit_cast<hsa_ven_amd_aqlprofile_event_t>(std::array{block, instance, id});
}

// A profile with buffers of exactly the sizes that the library asks for.
struct V1Profile {
  V1Profile(const Gpu& gpu, std::vector<hsa_ven_amd_aqlprofile_event_t> list, bool concurrent = false,
            int sets = 1)
      : events(std::move(list)), profile{gpu.agent,     HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_PMC,
                                         events.data(), uint32_t(events.size()),
                                         &parameter,    concurrent ? 1U : 0U} {
    EXPECT_EQ(hsa_ven_amd_aqlprofile_start(&profile, nullptr), kOk) << last_error();
    profile.output_buffer.size *= sets;
    commands.assign(profile.command_buffer.size / 8, ~0ULL);
    output.assign(profile.output_buffer.size / 8, ~0ULL);
    profile.command_buffer.ptr = commands.data();
    profile.output_buffer.ptr = output.data();
    EXPECT_EQ(hsa_ven_amd_aqlprofile_start(&profile, &start), kOk) << last_error();
  }

  Packet packet(decltype(hsa_ven_amd_aqlprofile_read)* build) const {
    Packet built{};
    EXPECT_EQ(build(&profile, &built), kOk) << last_error();
    return built;
  }

  Lines samples() {
    const auto keep = [](hsa_ven_amd_aqlprofile_info_type_t, Datum* datum, void* self) {
      auto& owner = *static_cast<V1Profile*>(self);
      std::string place;
      hsa_ven_amd_aqlprofile_iterate_event_coord(owner.profile.agent, datum->pmc_data.event, datum->sample_id,
                                                 append_coordinate, &place);
      owner.seen.push_back(text(datum->sample_id, ": ", datum->pmc_data.result, " at ", place));
      return kOk;
    };
    EXPECT_EQ(hsa_ven_amd_aqlprofile_iterate_data(&profile, keep, this), kOk) << last_error();
    return std::exchange(seen, {});
  }

  std::vector<hsa_ven_amd_aqlprofile_event_t> events;
  hsa_ven_amd_aqlprofile_parameter_t parameter{HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_K_CONCURRENT, 0};
  hsa_ven_amd_aqlprofile_profile_t profile;
  std::vector<uint64_t> commands, output;
  Packet start{};
  Lines seen;
};

uint32_t xcc_and_engine(const RegisterRead& read) {
  return read.name.ends_with("_HI") ? 0 : 100 + 10 * read.xcc + read.engine();
}

TEST(V1, SamplesFromOutsideTheXccComeFirst) {
  const Gpu gpu("gfx90a");
  V1Profile counters(gpu, {v1_event(kGrbm, 0, 2), v1_event(kRpb, 0, 1)});
  gpu.run(counters.packet(hsa_ven_amd_aqlprofile_read), [](const RegisterRead& read) -> uint32_t {
    if (read.name.ends_with("_HI")) return 0;
    return read.name.starts_with("RPB") ? 7 : 9;
  });
  EXPECT_THAT(counters.samples(), ElementsAre(HasSubstr("0: 7 at"), HasSubstr("0: 9 at")));
}

TEST(V1, SamplesComeInProfileOrderOnEachXccAndTheOutputSizeIsExact) {
  const Gpu gpu("gfx942", {2, 4, 1, 40});
  V1Profile counters(gpu, {v1_event(kTa, 3, 13), v1_event(kGrbm, 0, 2)});
  EXPECT_EQ(counters.profile.output_buffer.size, 6U * 8);
  gpu.run(counters.packet(hsa_ven_amd_aqlprofile_read), xcc_and_engine);
  EXPECT_THAT(counters.samples(),
              ElementsAre("0: 100 at XCD 0/2 INSTANCE 3/11 SE 0/2", "1: 101 at XCD 0/2 INSTANCE 3/11 SE 1/2",
                          "0: 100 at XCD 0/2 INSTANCE 0/1", "0: 110 at XCD 1/2 INSTANCE 3/11 SE 0/2",
                          "1: 111 at XCD 1/2 INSTANCE 3/11 SE 1/2", "0: 110 at XCD 1/2 INSTANCE 0/1"));

  Datum wanted{.sample_id = UINT32_MAX, .pmc_data = {counters.events[0], 5}};
  EXPECT_EQ(hsa_ven_amd_aqlprofile_get_info(&counters.profile, HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA, &wanted),
            kOk);
  EXPECT_EQ(wanted.pmc_data.result, 422U);
  wanted.sample_id = 1;
  EXPECT_EQ(hsa_ven_amd_aqlprofile_get_info(&counters.profile, HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA, &wanted),
            kOk);
  EXPECT_EQ(wanted.pmc_data.result, 101U);
}

TEST(V1, ASpecialEventKeepsItsPositionsAsZeros) {
  const Gpu gpu("gfx902");
  EXPECT_THAT(V1Profile(gpu, {v1_event(kSpi, 0, 0x1000000)}).samples(),
              ElementsAre("0: 0 at INSTANCE 0/1 SE 0/1"));
}

TEST(V1, ReportedSizesGrowWithTheProfile) {
  const Gpu gpu("gfx942");
  std::vector<hsa_ven_amd_aqlprofile_event_t> events;
  for (uint32_t i = 0; i < 64; ++i) events.push_back(v1_event(kTcp, i / 4, i % 4));
  const V1Profile counters(gpu, events);
  uint32_t commands = 0;
  uint32_t output = 0;
  hsa_ven_amd_aqlprofile_get_info(&counters.profile, HSA_VEN_AMD_AQLPROFILE_INFO_COMMAND_BUFFER_SIZE,
                                  &commands);
  hsa_ven_amd_aqlprofile_get_info(&counters.profile, HSA_VEN_AMD_AQLPROFILE_INFO_PMC_DATA_SIZE, &output);
  EXPECT_EQ(commands, counters.profile.command_buffer.size);
  EXPECT_EQ(output, 64U * 32 * 8);
}

TEST(V1, ABufferThatIsTooSmallIsLeftUntouched) {
  V1Profile counters(Gpu("gfx90a"), {v1_event(kSq, 0, 4)});
  std::ranges::fill(counters.commands, 5);
  counters.profile.output_buffer.size = 63;
  EXPECT_EQ(hsa_ven_amd_aqlprofile_start(&counters.profile, &counters.start), kInvalid);
  EXPECT_EQ(last_error(), "gfx90a: the output buffer has 63 bytes, and 64 are needed");
  EXPECT_EQ(counters.profile.output_buffer.size, 64U);
  counters.profile.command_buffer.size = 100;
  EXPECT_EQ(hsa_ven_amd_aqlprofile_start(&counters.profile, &counters.start), kInvalid);
  EXPECT_THAT(counters.commands, testing::Each(5));
  EXPECT_EQ(hsa_ven_amd_aqlprofile_stop(&counters.profile, &counters.start), kError);
  EXPECT_THAT(last_error(), HasSubstr("call start with it first"));
}

TEST(V1, WithoutTheReadApiStopDeliversTheResults) {
  const Gpu gpu("gfx902");
  setenv("AQLPROFILE_READ_API", "0", 1);
  V1Profile counters(gpu, {v1_event(kSq, 0, 4)});
  unsetenv("AQLPROFILE_READ_API");
  Packet read{};
  EXPECT_EQ(hsa_ven_amd_aqlprofile_read(&counters.profile, &read), kError);
  const Packet stop = counters.packet(hsa_ven_amd_aqlprofile_stop);
  EXPECT_THAT(only(gpu.lines(stop), "CP_PERFMON"),
              ElementsAre("CP_PERFMON_CNTL = 0x401", "CP_PERFMON_CNTL = 0x2"));
  gpu.run(stop, xcc_and_engine);
  EXPECT_THAT(counters.samples(), ElementsAre("0: 100 at INSTANCE 0/1 SE 0/1"));
}

TEST(V1, ConcurrentModeReportsTheDifferenceWhetherOrNotTheOutputIsDoubled) {
  const Gpu gpu("gfx1153", {1, 1, 1, 2});
  for (const int sets : {1, 2}) {
    V1Profile counters(gpu, {v1_event(kSq, 0, 4)}, true, sets);
    EXPECT_THAT(gpu.lines(counters.start), Not(Contains("CS_PARTIAL_FLUSH")));
    // This counter has 32 bits, and wraps between the reads.
    gpu.run(counters.packet(hsa_ven_amd_aqlprofile_read), [](auto&) { return 0xFFFFFFF0; });
    gpu.run(counters.packet(hsa_ven_amd_aqlprofile_read), [](auto&) { return 0x10; });
    EXPECT_THAT(counters.samples(), ElementsAre("0: 32 at SE 0/1 SA 0/1 WGP 0/1"));
  }
}

TEST(V1, QueueCommandsAndMarkersSizeTheirOwnBuffers) {
  const Gpu gpu("gfx1030");
  const auto lines =
      [&](const std::function<hsa_status_t(hsa_ven_amd_aqlprofile_profile_t*, Packet*)>& build) {
        hsa_ven_amd_aqlprofile_profile_t profile{gpu.agent};
        EXPECT_EQ(build(&profile, nullptr), kOk);
        std::vector<uint32_t> commands(profile.command_buffer.size / 4);
        profile.command_buffer.ptr = commands.data();
        Packet packet{};
        --profile.command_buffer.size;
        EXPECT_NE(build(&profile, &packet), kOk);
        EXPECT_EQ(build(&profile, &packet), kOk);
        return gpu.lines(packet);
      };
  const auto command = [&](uint32_t number) {
    // Called as C would, since the enum does not reach 8.
    auto* ask = reinterpret_cast<hsa_status_t (*)(void*, uint32_t, void*)>(
        reinterpret_cast<void*>(hsa_ven_amd_aqlprofile_get_info));
    return lines([=](auto* profile, Packet* packet) { return ask(profile, number, packet); });
  };
  EXPECT_THAT(command(6), ElementsAre("COMPUTE_PERFCOUNT_ENABLE = 0x1"));
  EXPECT_THAT(command(7), ElementsAre("COMPUTE_PERFCOUNT_ENABLE = 0x0"));
  EXPECT_THAT(command(8), ElementsAre("CS_PARTIAL_FLUSH"));
  EXPECT_THAT(lines([](auto* profile, Packet* packet) {
                return hsa_ven_amd_aqlprofile_att_marker(profile, packet, 0xABC,
                                                         HSA_VEN_AMD_AQLPROFILE_ATT_CHANNEL_2);
              }),
              ElementsAre("GRBM_GFX_INDEX = 0xe0000000", "SQ_THREAD_TRACE_USERDATA_2 = 0x204",
                          "SQ_THREAD_TRACE_USERDATA_2 = 0xabc"));
}

TEST(V1, AnInvalidEventIsAnAnswerButAnUnusableAgentIsAFailure) {
  const auto absent = v1_event(kTcc, 32, 1);
  bool valid = true;
  EXPECT_EQ(hsa_ven_amd_aqlprofile_validate_event(Gpu("gfx90a").agent, &absent, &valid), kOk);
  EXPECT_FALSE(valid);
  EXPECT_THAT(last_error(), HasSubstr("32 instances"));
  const hsa_agent_t cpu = add_fake_agent({.name = "EPYC", .device = HSA_DEVICE_TYPE_CPU});
  EXPECT_EQ(hsa_ven_amd_aqlprofile_validate_event(cpu, &absent, &valid), kError);
  EXPECT_EQ(last_error(), "agent EPYC is not a GPU");
  EXPECT_EQ(hsa_ven_amd_aqlprofile_validate_event({0}, &absent, &valid), HSA_STATUS_ERROR_INVALID_AGENT);
}

TEST(V1, ATraceIsCollectedAfterItsParametersAreGone) {
  const Gpu gpu("gfx90a");
  std::vector<hsa_ven_amd_aqlprofile_parameter_t> parameters{
      {HSA_VEN_AMD_AQLPROFILE_PARAMETER_NAME_SE_MASK, 0b110}};
  hsa_ven_amd_aqlprofile_profile_t profile{
      gpu.agent, HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_TRACE, nullptr, 0, parameters.data(), 1};
  ASSERT_EQ(hsa_ven_amd_aqlprofile_start(&profile, nullptr), kOk);
  std::vector<uint64_t> commands(profile.command_buffer.size / 8);
  profile.command_buffer.ptr = commands.data();
  profile.output_buffer = {reinterpret_cast<void*>(0x10000000), 1 << 20};
  Packet packet{};
  ASSERT_EQ(hsa_ven_amd_aqlprofile_start(&profile, &packet), kOk);
  ASSERT_EQ(hsa_ven_amd_aqlprofile_stop(&profile, &packet), kOk);
  parameters = std::vector<hsa_ven_amd_aqlprofile_parameter_t>();
  gpu.run(packet, [](const RegisterRead& read) { return read.name.ends_with("WPTR") ? read.engine() : 0; });

  Datum chunk{.sample_id = 2};
  ASSERT_EQ(hsa_ven_amd_aqlprofile_get_info(&profile, HSA_VEN_AMD_AQLPROFILE_INFO_TRACE_DATA, &chunk), kOk);
  EXPECT_EQ(chunk.trace_data.ptr, reinterpret_cast<void*>(0x10000000 + (1 + 97) * 4096));
  EXPECT_EQ(chunk.trace_data.size, 64U);

  const auto streamed = v1_event(kSq, 0, 4);
  profile = {gpu.agent, HSA_VEN_AMD_AQLPROFILE_EVENT_TYPE_TRACE, &streamed, 1};
  EXPECT_EQ(hsa_ven_amd_aqlprofile_start(&profile, nullptr), kError);
  EXPECT_THAT(last_error(), HasSubstr("(SPM)"));
}

}  // namespace
}  // namespace aqlprof::test
