#include <set>

#include "library/api/harness.h"
#include "library/hw/message.h"

namespace aqlprof::test {
namespace {

using namespace hw;

// A value that names the place and the half that was read.
uint32_t place_code(const RegisterRead& read) {
  const uint32_t code = read.xcc * 1000000 + read.engine() * 10000 + read.array() * 100 + read.instance() + 1;
  return read.name.ends_with("_HI") ? 7 : code;
}

TEST(Counters, Gfx9ProgramsReadsAndStopsInAmdsOrder) {
  const Gpu gpu("gfx90a", {1, 2, 1, 26});
  const Counters counters(gpu, {event(kSq, 0, 4), event(kTcc, 3, 17)});
  ASSERT_EQ(counters.status, kOk) << last_error();
  EXPECT_THAT(gpu.lines(counters.packets.start_packet),
              ElementsAre("CS_PARTIAL_FLUSH", "GRBM_GFX_INDEX = 0xe0000000", "RLC_PERFMON_CLK_CNTL = 0x1",
                          "CP_PERFMON_CNTL = 0x0", "SQ_PERFCOUNTER_CTRL = 0xffff007f",
                          "SQ_PERFCOUNTER0_SELECT = 0xf0ff004", "SQ_PERFCOUNTER_MASK = 0xffffffff",
                          "SQ_PERFCOUNTER_CTRL = 0xffff0057", "GRBM_GFX_INDEX = 0xa0000003",
                          "TCC_PERFCOUNTER0_SELECT = 0x11", "GRBM_GFX_INDEX = 0xe0000000",
                          "COMPUTE_PERFCOUNT_ENABLE = 0x1", "CP_PERFMON_CNTL = 0x0", "CP_PERFMON_CNTL = 0x1",
                          "CS_PARTIAL_FLUSH"));
  EXPECT_THAT(gpu.lines(counters.packets.read_packet),
              ElementsAre("CP_PERFMON_CNTL = 0x401", "CS_PARTIAL_FLUSH", "GRBM_GFX_INDEX = 0x60000000",
                          "read SQ_PERFCOUNTER0_LO", "read SQ_PERFCOUNTER0_HI", "GRBM_GFX_INDEX = 0x60010000",
                          "read SQ_PERFCOUNTER0_LO", "read SQ_PERFCOUNTER0_HI", "GRBM_GFX_INDEX = 0xa0000003",
                          "read TCC_PERFCOUNTER0_LO", "read TCC_PERFCOUNTER0_HI",
                          "GRBM_GFX_INDEX = 0xe0000000", "flush 256 bytes"));
  EXPECT_THAT(gpu.lines(counters.packets.stop_packet),
              ElementsAre("GRBM_GFX_INDEX = 0xe0000000", "CP_PERFMON_CNTL = 0x2",
                          "RLC_PERFMON_CLK_CNTL = 0x0", "CS_PARTIAL_FLUSH"));
}

TEST(Counters, TheAqlPacketsHeaderAndSignalAreLeftToTheCaller) {
  const Gpu gpu("gfx1201");
  Arena arena;
  aqlprofile_pmc_aql_packets_t packets;
  std::memset(&packets, 0xEE, sizeof packets);
  aqlprofile_handle_t handle;
  const auto waves = event(kSq, 0, 4);
  ASSERT_EQ(aqlprofile_pmc_create_packets(&handle, &packets, {gpu.registered, &waves, 1}, Arena::allocate,
                                          Arena::release, Arena::copy, &arena),
            kOk);
  const auto words = std::bit_cast<std::array<uint32_t, 16>>(packets.stop_packet);
  EXPECT_THAT(words, ElementsAre(0x1EEEE, 0xC0023F00, testing::_, testing::_, 0x30800008, 10, 0, 0, 0, 0, 0,
                                 0, 0, 0, 0xEEEEEEEE, 0xEEEEEEEE));
  // Results are uncached, commands non-coherent; the host and the GPU reach both.
  EXPECT_EQ(arena.given.at(0).flags, 3U | 2 << 2);
  EXPECT_EQ(arena.given.at(1).flags, 3U | 4 << 2);
  aqlprofile_pmc_delete_packets(handle);
  EXPECT_EQ(arena.live, 0);
}

TEST(Counters, SamplesComeXccByXccWithTheirOwnValuesAndCoordinates) {
  const Gpu gpu("gfx942", {2, 6, 1, 54});
  const Counters counters(gpu, {event(kTcp, 9, 3), event(kTcc, 5, 17)});
  gpu.run(counters.packets.read_packet, place_code);
  Lines seen;
  for (const Sample& sample : counters.samples()) {
    EXPECT_EQ(sample.value >> 32, 7U);
    seen.push_back(text(sample.id, ": ", uint32_t(sample.value), " at ", counters.coordinates(sample)));
  }
  EXPECT_THAT(
      seen, ElementsAre(
                "27: 10 at XCD 0/2 INSTANCE 9/10 SE 0/3", "28: 10010 at XCD 0/2 INSTANCE 9/10 SE 1/3",
                "29: 20010 at XCD 0/2 INSTANCE 9/10 SE 2/3", "5: 6 at XCD 0/2 INSTANCE 5/16",
                "57: 1000010 at XCD 1/2 INSTANCE 9/10 SE 0/3", "58: 1010010 at XCD 1/2 INSTANCE 9/10 SE 1/3",
                "59: 1020010 at XCD 1/2 INSTANCE 9/10 SE 2/3", "21: 1000006 at XCD 1/2 INSTANCE 5/16"));
}

TEST(Counters, AnInstanceBeyondTheReportedOnesKeepsItsXcc) {
  const Gpu gpu("gfx942");
  const Counters counters(gpu, {event(kTa, 15, 13)});
  EXPECT_EQ(counters.coordinates(counters.samples().back()), "XCD 7/8 INSTANCE 15/16 SE 3/4");
}

TEST(Counters, ARangeTooLongForPredExecIsSplitAndSelectsAgain) {
  const Gpu gpu("gfx942", {2, 32, 1, 480});
  std::vector<aqlprofile_pmc_event_t> events;
  for (uint32_t i = 0; i < 64; ++i) events.push_back(event(kTcp, i / 4, i % 4));
  for (uint32_t i = 0; i < 32; ++i) events.push_back(event(kTa, i / 2, i % 2));
  const Counters counters(gpu, events);
  ASSERT_EQ(counters.status, kOk) << last_error();
  EXPECT_EQ(only(gpu.lines(counters.packets.read_packet), "XCC 1 runs").size(), 2U);
  gpu.run(counters.packets.read_packet,
          [](const RegisterRead& read) { return read.index ? place_code(read) : 0; });
  const auto samples = counters.samples();
  ASSERT_EQ(samples.size(), 2U * 96 * 16);
  for (size_t i = 0; i < samples.size(); ++i) {
    ASSERT_EQ(uint32_t(samples[i].value),
              i / (96 * 16) * 1000000 + i % 16 * 10000 + samples[i].event.block_index + 1);
  }
}

TEST(Counters, FusedOffWgpsAreNeverReadAndReportZero) {
  const Gpu gpu("gfx1151", {1, 1, 2, 10, {{{0b110011, 0b111111}}}});
  const Counters counters(gpu, {event(kSq, 0, 4)});
  gpu.run(counters.packets.read_packet, [](const RegisterRead& read) {
    EXPECT_NE(*read.index, 4U);
    return place_code(read);
  });
  Lines seen;
  for (const Sample& sample : counters.samples())
    seen.push_back(text(sample.value, " at ", counters.coordinates(sample)));
  EXPECT_THAT(seen, ElementsAre("1 at SE 0/1 SA 0/2 WGP 0/3", "0 at SE 0/1 SA 0/2 WGP 1/3",
                                "9 at SE 0/1 SA 0/2 WGP 2/3", "101 at SE 0/1 SA 1/2 WGP 0/3",
                                "105 at SE 0/1 SA 1/2 WGP 1/3", "109 at SE 0/1 SA 1/2 WGP 2/3"));
}

TEST(Counters, SamplesKeepTheirPlacesWhenTheFirstWgpIsFusedOff) {
  const Gpu gpu("gfx1151", {1, 1, 2, 10, {{{0b111100, 0b111111}}}});
  const Counters counters(gpu, {event(kSq, 0, 4), event(kSq, 0, 5)});
  gpu.run(counters.packets.read_packet, place_code);
  std::vector<uint64_t> values;
  for (const Sample& sample : counters.samples()) values.push_back(sample.value);
  EXPECT_THAT(values, ElementsAre(0, 5, 9, 101, 105, 109, 0, 5, 9, 101, 105, 109));
}

TEST(Counters, AFusedOffEngineIsNeverRead) {
  // Engines 4 and 5 lie beside 0 and 1 in the driver's bitmap.
  const Gpu gpu("gfx1100", {1, 6, 2, 20, {{{3, 3, 0, 0}, {3, 3, 3, 3}, {3, 3}, {3, 3}}}});
  const Counters counters(gpu, {event(kSpi, 0, 4), event(kGl1c, 0, 1), event(kSq, 0, 4)});
  std::set<uint32_t> engines;
  gpu.run(counters.packets.read_packet,
          [&](const RegisterRead& read) { return *engines.insert(read.engine()).first; });
  EXPECT_THAT(engines, ElementsAre(0, 1, 2, 3, 5));
}

TEST(Counters, AnEngineWithOneArrayGivesOneSample) {
  const Gpu gpu("gfx1036");
  EXPECT_EQ(Counters(gpu, {event(kGl1c, 0, 1)}).samples().size(), 1U);
}

TEST(Counters, EachAccumulatorFollowsItsOwnSource) {
  const Gpu gpu("gfx942");
  const Counters counters(gpu, {event(kSq, 0, 26, 2), event(kSq, 0, 26, 1), event(kSq, 0, 4)});
  EXPECT_THAT(only(gpu.lines(counters.packets.start_packet), "_SELECT"),
              ElementsAre("SQ_PERFCOUNTER0_SELECT = 0xf0ff004", "SQ_PERFCOUNTER1_SELECT = 0xf0ff01a",
                          "SQ_PERFCOUNTER2_SELECT = 0xf0ff001", "SQ_PERFCOUNTER3_SELECT = 0xf0ff01a",
                          "SQ_PERFCOUNTER4_SELECT = 0xf0ff0b8"));
  gpu.run(counters.packets.read_packet, [](const RegisterRead& read) { return read.name[14] - '0'; });
  std::set<std::string> reported;
  for (const Sample& s : counters.samples())
    reported.insert(text(s.event.event_id, "/", s.event.flags.raw, " in ", uint32_t(s.value)));
  EXPECT_THAT(reported, ElementsAre("26/1 in 2", "26/2 in 4", "4/0 in 0"));
}

// The ids are PAL's, and rocprofiler-sdk's from gfx908 on.
TEST(Counters, AccumulatingEveryCycleIsAnotherEventOnEachGfx9Design) {
  const auto select = [](const Gpu& gpu) {
    return only(gpu.lines(Counters(gpu, {event(kSq, 0, 26, 2)}).packets.start_packet), "1_SELECT").at(0);
  };
  for (const char* vega : {"gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"}) {
    EXPECT_EQ(select(Gpu(vega)), "SQ_PERFCOUNTER1_SELECT = 0xf0ff09d") << vega;
  }
  EXPECT_EQ(select(Gpu("gfx908")), "SQ_PERFCOUNTER1_SELECT = 0xf0ff09e");
  EXPECT_EQ(select(Gpu("gfx90a")), "SQ_PERFCOUNTER1_SELECT = 0xf0ff0b9");
  EXPECT_EQ(select(Gpu("gfx950")), "SQ_PERFCOUNTER1_SELECT = 0xf0ff0c8");
}

TEST(Counters, SpecialSpiEventsTakeNoCounterAndAreNotReported) {
  const Gpu gpu("gfx90a");
  const Counters counters(gpu, {event(kSpi, 0, 0x1000001), event(kSpi, 0, 9)});
  EXPECT_THAT(only(gpu.lines(counters.packets.start_packet), "SPI"),
              ElementsAre("SPI_PERFCOUNTER0_SELECT = 0x9"));
  EXPECT_EQ(counters.samples().size(), 8U);
}

TEST(Counters, Gfx10CountsAHiddenGrbmEvent) {
  const Gpu gpu("gfx1030");
  const Counters counters(gpu, {event(kGl2c, 1, 42)});
  EXPECT_THAT(gpu.lines(counters.packets.start_packet), Contains("GRBM_PERFCOUNTER0_SELECT = 0x0"));
  EXPECT_EQ(only(gpu.lines(counters.packets.read_packet), "read GRBM_PERFCOUNTER0_LO").size(), 2U);
  EXPECT_EQ(counters.samples().size(), 1U);
}

TEST(Counters, Gfx12WgpInstancesAreSelectedOneByOneOnlyIfTheyDiffer) {
  const Gpu gpu("gfx1200", {1, 1, 1, 4});
  const auto selects = [&](uint32_t second) {
    const Lines lines =
        gpu.lines(Counters(gpu, {event(kTcp, 0, 7), event(kTcp, 1, second)}).packets.start_packet);
    return Lines(lines.begin() + 5, lines.end() - 4);
  };
  EXPECT_THAT(selects(7), ElementsAre("TCP_PERFCOUNTER0_SELECT = 0x7", "TCP_PERFCOUNTER0_SELECT = 0x7"));
  EXPECT_THAT(selects(9),
              ElementsAre("TCP_PERFCOUNTER0_SELECT = 0x7", "TCP_PERFCOUNTER0_SELECT = 0x9",
                          "GRBM_GFX_INDEX = 0x0", "TCP_PERFCOUNTER0_SELECT = 0x7", "GRBM_GFX_INDEX = 0x4",
                          "TCP_PERFCOUNTER0_SELECT = 0x7", "GRBM_GFX_INDEX = 0xe0000000"));
}

TEST(Counters, EveryHubBlockIsStartedOnce) {
  const Gpu gpu("gfx1201");
  const Counters counters(gpu, {event(kRpb, 0, 1), event(kGcUtcl2, 0, 2), event(kRpb, 0, 3)});
  EXPECT_THAT(only(gpu.lines(counters.packets.start_packet), "= 0x1000000"),
              testing::IsSupersetOf(
                  {"RPB_PERFCOUNTER_RSLT_CNTL = 0x1000000", "GCUTCL2_PERFCOUNTER_RSLT_CNTL = 0x1000000"}));
  EXPECT_EQ(only(gpu.lines(counters.packets.start_packet), "RSLT_CNTL").size(), 4U);
}

TEST(Counters, RpbStartsBeforeAtcWhateverTheRequestsOrder) {
  const Gpu gpu("gfx90a");
  const Counters counters(gpu, {event(kAtc, 0, 1), event(kRpb, 0, 2)});
  EXPECT_THAT(
      only(gpu.lines(counters.packets.start_packet), "= 0x1000000"),
      testing::ElementsAre(HasSubstr("ATC_PERFCOUNTER0_CFG"), HasSubstr("RPB_PERFCOUNTER0_CFG"),
                           HasSubstr("RPB_PERFCOUNTER_RSLT_CNTL"), HasSubstr("ATC_PERFCOUNTER_RSLT_CNTL")));
}

TEST(Counters, PrivilegedRegistersAvoidTheirUsualPathWithSeveralXccs) {
  const auto select = [](const Gpu& gpu) {
    return only(gpu.lines(Counters(gpu, {event(kGcea, 0, 1)}).packets.start_packet), "_CFG").at(0);
  };
  EXPECT_EQ(select(Gpu("gfx942")), "GCEA_PERFCOUNTER0_CFG = 0x10000001");
  EXPECT_EQ(select(Gpu("gfx942", {1, 4, 1, 38})), "GCEA_PERFCOUNTER0_CFG = 0x10000001, privileged");
  EXPECT_EQ(select(Gpu("gfx1010")), "GCEA_PERFCOUNTER0_CFG = 0x10000001, privileged");
}

TEST(Counters, BlocksAreFoundByName) {
  const auto query = [](const std::string& target, const char* name) {
    const aqlprofile_pmc_profile_t profile{Gpu(target).registered};
    hsa_ven_amd_aqlprofile_id_query_t block{name};
    if (aqlprofile_get_pmc_info(&profile, AQLPROFILE_INFO_BLOCK_ID, &block) != kOk) return last_error();
    const auto first = event(block.id, 0, 0);
    const aqlprofile_pmc_profile_t with_event{profile.agent, &first, 1};
    uint32_t counters = 0;
    EXPECT_EQ(aqlprofile_get_pmc_info(&with_event, AQLPROFILE_INFO_BLOCK_COUNTERS, &counters), kOk);
    return text(block.id, ": ", block.instance_count, " x ", counters);
  };
  EXPECT_EQ(query("gfx90a", "TA"), "10: 14 x 2");
  EXPECT_EQ(query("gfx942", "TCP"), "13: 11 x 4");
  EXPECT_EQ(query("gfx1100", "SQG"), "53: 1 x 8");
  EXPECT_EQ(query("gfx1100", "TD"), "14: 16 x 2");
  EXPECT_EQ(query("gfx1150", "GL2C"), "29: 4 x 4");
  EXPECT_EQ(query("gfx1151", "GL2C"), "29: 8 x 4");
  EXPECT_EQ(query("gfx1201", "GCEA"), "23: 36 x 2");
  EXPECT_THAT(query("gfx1150", "GUS"), HasSubstr("gfx1150 has no block GUS"));
  EXPECT_THAT(query("gfx90a", "tcc"), HasSubstr("has no block tcc; it has CPC CPF"));
  EXPECT_THAT(query("gfx942", "RPB"), HasSubstr("needs a register base from the driver's IP discovery"));
}

TEST(Counters, TheArrayOfValuesIsWhatTheCallbacksGet) {
  const std::pair<const char*, std::vector<aqlprofile_pmc_event_t>> requests[] = {
      {"gfx942", {event(kSq, 0, 4), event(kTcc, 3, 17)}},
      {"gfx942", {event(kTa, 1, 4), event(kSq, 0, 26, 2)}},
      {"gfx90a", {event(kSq, 0, 4), event(kSpi, 0, 0x1000000), event(kTcc, 3, 17)}},
      {"gfx90a", {event(kRpb, 0, 1), event(kSq, 0, 4)}},
      {"gfx1030", {event(kSq, 0, 4)}}};
  for (const auto& [target, events] : requests) {
    const Gpu gpu(target);
    const Counters counters(gpu, events);
    uint32_t reads = 0;
    gpu.run(counters.packets.read_packet, [&](const RegisterRead&) { return ++reads; });
    std::vector<uint64_t> visited;
    for (const Sample& sample : counters.samples()) visited.push_back(sample.value);

    uint64_t count = 0;
    ASSERT_EQ(aqlprofile_pmc_get_values(counters.handle, nullptr, &count), kOk);
    std::vector<uint64_t> values(count);
    --count;
    EXPECT_EQ(aqlprofile_pmc_get_values(counters.handle, values.data(), &count), kOutOfResources);
    EXPECT_THAT(values, testing::Each(0U));
    EXPECT_EQ(aqlprofile_pmc_get_values(counters.handle, values.data(), &count), kOk);
    EXPECT_EQ(values, visited) << target;
  }
}

TEST(Counters, DimensionsHaveTheAbisIds) {
  Lines names;
  const auto keep = [](int id, const char* name, void* list) {
    static_cast<Lines*>(list)->push_back(text(id, name));
    return kOk;
  };
  EXPECT_EQ(aqlprofile_iterate_event_ids(keep, &names), kOk);
  EXPECT_THAT(names, ElementsAre("0XCD", "1AID", "2SE", "3SA", "4WGP", "5INSTANCE"));
}

}  // namespace
}  // namespace aqlprof::test
