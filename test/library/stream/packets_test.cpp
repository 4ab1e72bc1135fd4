#include <bit>

#include "library/api/harness.h"
#include "library/hw/message.h"
#include "library/hw/streaming.h"

namespace aqlprof::test {
namespace {

using namespace hw;
using Events = std::vector<aqlprofile_pmc_event_t>;

constexpr uint32_t k16 = AQLPROFILE_SPM_DEPTH_16_BITS << 28;
constexpr uint32_t k32 = AQLPROFILE_SPM_DEPTH_32_BITS << 28;
constexpr auto kInterval = AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_INTERVAL;
constexpr auto kClock = AQLPROFILE_SPM_PARAMETER_TYPE_SAMPLE_MODE;

// The lines of the global RAM, then of the engines', with their unused ends left out.
Lines mux_lines(const Packet& start) {
  Lines lines;
  const auto words = commands_of(start);
  for (size_t at = 1; at < words.size(); ++at) {
    if ((words[at - 1] & 0xC000FFFF) != 0xC0003700 || words[at] != 0x110000) continue;
    const auto ram = words.subspan(at + 3, (words[at - 1] >> 16 & 0x3FFF) - 2);
    EXPECT_EQ(ram.back(), UINT32_MAX);
    EXPECT_EQ(words[at + 3 + ram.size()], 0xFFFF1000);
    for (size_t first = 0; first + 1 < ram.size(); first += 8) {
      std::string line;
      for (const uint32_t pair : ram.subspan(first, 8))
        line += text(hex(pair & 0xFFFF).substr(2), " ", hex(pair >> 16).substr(2), " ");
      while (line.ends_with("ffff ")) line.resize(line.size() - 5);
      lines.push_back(line);
    }
  }
  return lines;
}

Lines start_of(const char* target, const Events& events,
               const std::vector<aqlprofile_spm_parameter_t>& parameters = {}) {
  const Gpu gpu(target);
  const Streamed stream(gpu, events, parameters);
  return stream.status == kOk ? gpu.lines(stream.packets.start_packet) : Lines{last_error()};
}

TEST(StreamPackets, Gfx942LaysOutLanesAndLinesAsAmdDoes) {
  const Gpu gpu("gfx942");
  const Streamed stream(gpu, {event(kSq, 0, 4), event(kSq, 0, 26), event(kTcc, 1, 17), event(kTcc, 1, 19),
                              event(kTcc, 1, 3), event(kCpc, 0, 25), event(kSpi, 0, 48)});
  ASSERT_EQ(stream.status, kOk) << last_error();
  EXPECT_THAT(mux_lines(stream.packets.start_packet),
              ElementsAre("f0f0 f0f0 f0f0 f0f0 40 900 902 ", "901 ", "240 242 200 ", "241 243 "));
  Lines start = gpu.lines(stream.packets.start_packet);
  start.erase(start.begin() + 6, std::ranges::find(start, "CPC_PERFCOUNTER0_SELECT = 0x100019") - 1);
  std::erase_if(start, [](const std::string& line) {
    return line.find("MUXSEL_DATA") != line.npos || line.find("dwords") != line.npos;
  });
  EXPECT_THAT(start, ElementsAreArray<std::string>({"RLC_PERFMON_CLK_CNTL = 0x1",
                                                    "GRBM_GFX_INDEX = 0xe0000000",
                                                    "CS_PARTIAL_FLUSH",
                                                    "CP_PERFMON_CNTL = 0x20",
                                                    "CS_PARTIAL_FLUSH",
                                                    "RLC_SPM_PERFMON_CNTL = 0x20003000",
                                                    "GRBM_GFX_INDEX = 0xa0000000",
                                                    "CPC_PERFCOUNTER0_SELECT = 0x100019",
                                                    "SPI_PERFCOUNTER0_SELECT = 0x100030",
                                                    "GRBM_GFX_INDEX = 0xe0000000",
                                                    "SQ_PERFCOUNTER_MASK = 0xffffffff",
                                                    "SQ_PERFCOUNTER_CTRL = 0xffff0057",
                                                    "SQ_PERFCOUNTER0_SELECT = 0xf3ff004",
                                                    "SQ_PERFCOUNTER1_SELECT = 0xf3ff01a",
                                                    "GRBM_GFX_INDEX = 0xa0000001",
                                                    "TCC_PERFCOUNTER0_SELECT = 0x104c11",
                                                    "TCC_PERFCOUNTER0_SELECT1 = 0x100003",
                                                    "GRBM_GFX_INDEX = 0xe0000000",
                                                    "RLC_SPM_PERFMON_SEGMENT_SIZE = 0x842100a",
                                                    "RLC_SPM_GLOBAL_MUXSEL_ADDR = 0x0",
                                                    "RLC_SPM_SE_MUXSEL_ADDR = 0x0",
                                                    "RLC_SPM_GLOBAL_MUXSEL_ADDR = 0x0",
                                                    "RLC_SPM_SE_MUXSEL_ADDR = 0x0",
                                                    "CS_PARTIAL_FLUSH",
                                                    "COMPUTE_PERFCOUNT_ENABLE = 0x1",
                                                    "CP_PERFMON_CNTL = 0x10",
                                                    "CS_PARTIAL_FLUSH"}));
  EXPECT_THAT(gpu.lines(stream.packets.stop_packet),
              ElementsAre("GRBM_GFX_INDEX = 0xe0000000", "CS_PARTIAL_FLUSH", "CP_PERFMON_CNTL = 0x20",
                          "RLC_PERFMON_CLK_CNTL = 0x0"));
  // The host's alone, and then the commands.
  EXPECT_EQ(stream.arena.given.at(0).bytes, 4096U + (64 << 20));
  EXPECT_EQ(stream.arena.given.at(0).flags & 3, 2U);
}

TEST(StreamPackets, EachBlockInUseGetsItsDelaysOnce) {
  const auto delays = [](const char* target, const Events& events) {
    std::string values;
    for (const std::string& line : only(start_of(target, events), "SAMPLE_DELAY"))
      values += line.substr(line.rfind('x') + 1) + " ";
    return values;
  };
  // TCA has two instances, however many are accepted.
  EXPECT_EQ(delays("gfx942", {event(kTca, 31, 1), event(kTca, 0, 1), event(kSq, 0, 4)}),
            "27 10 1d 21 12 14 18 ");
  EXPECT_THAT(
      delays("gfx950", {event(kTcp, 0, 1)}),
      testing::EndsWith("2a 28 24 20 1c 18 14 10 c 0 0 0 0 0 0 0 2a 27 23 1f 1b 17 13 f b 0 0 0 0 0 0 0 "));
  EXPECT_EQ(delays("gfx1201", {event(kSq, 0, 4)}), "");
  EXPECT_THAT(start_of("gfx942", {event(kTd, 0, 1)}), Contains("GRBM_GFX_INDEX = 0x2003000f"));
}

TEST(StreamPackets, Gfx12HasAWordForEachArrayAndWgp) {
  const Gpu gpu("gfx1200", {1, 2, 2, 16});
  const Streamed stream(
      gpu, {event(kSq, 0, 4), event(kSq, 0, 3), event(kGl1c, 1, 2), event(kSqg, 0, 19), event(kGl2c, 3, 3)},
      {{kInterval, 4096}, {kClock, 1}});
  ASSERT_EQ(stream.status, kOk) << last_error();
  EXPECT_THAT(mux_lines(stream.packets.start_packet),
              ElementsAre("f840 f841 f842 f843 4060 ", "", "4800 8800 8840 8c00 8c40 6020 6420 ",
                          "4801 8801 8841 8c01 8c41 "));
  EXPECT_THAT(
      gpu.lines(stream.packets.start_packet),
      testing::IsSupersetOf({"RLC_SPM_PERFMON_CNTL = 0xfffb000", "RLC_SPM_PERFMON_SEGMENT_SIZE = 0x2020006",
                             "SQ_PERFCOUNTER0_SELECT = 0x100004", "SQ_PERFCOUNTER1_SELECT = 0x100003",
                             "SQG_PERFCOUNTER0_SELECT = 0x300013", "SQG_PERFCOUNTER_CTRL2 = 0x1ffff"}));
  EXPECT_THAT(gpu.lines(stream.packets.stop_packet),
              ElementsAre("RLC_SPM_PERFMON_CNTL = 0x3000", "GRBM_GFX_INDEX = 0xe0000000", "CS_PARTIAL_FLUSH",
                          "CP_CP_PERFMON_CNTL = 0x20"));
}

TEST(StreamPackets, WideEventsGoFirstAndShareNoCounterWithNarrowOnes) {
  const Gpu gpu("gfx942");
  const Streamed stream(gpu, {event(kTcc, 0, 1, k16), event(kTcc, 0, 2, k32)});
  EXPECT_THAT(only(gpu.lines(stream.packets.start_packet), "TCC_PERFCOUNTER"),
              ElementsAre("TCC_PERFCOUNTER0_SELECT = 0x300002", "TCC_PERFCOUNTER1_SELECT = 0x100001"));
  EXPECT_THAT(mux_lines(stream.packets.start_packet),
              ElementsAre("f0f0 f0f0 f0f0 f0f0 100 104 ", "ffff ffff ffff ffff 101 "));
}

TEST(StreamPackets, AWgpsTwoInstancesCanCountDifferentEvents) {
  EXPECT_EQ(only(start_of("gfx1201", {event(kTa, 0, 15), event(kTa, 1, 15)}), "TA_PERF").size(), 1U);
  const Lines start = start_of("gfx1201", {event(kTa, 0, 15), event(kTa, 1, 16)});
  EXPECT_THAT(start, Contains("TA_PERFCOUNTER0_SELECT = 0x100010").Times(32));
  EXPECT_THAT(start, Contains("GRBM_GFX_INDEX = 0x3010d"));
}

TEST(StreamPackets, EveryLaneOfEveryBlockHasARegisterAndNoMoreAreGiven) {
  for (const char* target : {"gfx942", "gfx950", "gfx1200", "gfx1201"}) {
    for (const StreamedBlock& block : hw::target(target).family.streaming->blocks) {
      Events events(block.only_32_bits ? block.lanes / 2 : block.lanes, event(block.id, 0, 5));
      EXPECT_EQ(Streamed(Gpu(target), events).status, kOk) << last_error();
      events.push_back(events.back());
      EXPECT_EQ(Streamed(Gpu(target), events).status, kError);
      EXPECT_THAT(last_error(), HasSubstr("block " + block_name(block.id) + " streams"));
    }
  }
}

TEST(StreamPackets, AnEventIsSupportedExactlyIfItCanBeCreated) {
  int supported = 0;
  for (const char* target : {"gfx90a", "gfx942", "gfx1100", "gfx1201"}) {
    const Gpu gpu(target);
    for (uint32_t block = 0; block < 60; ++block) {
      for (const auto& asked :
           {event(block, 0, 4), event(block, 0, 4, k16), event(block, 1, 4, k32),
            event(block, 0, 4, 3U << 28), event(block, 0, 4, 1), event(block, 40, 4), event(block, 0, 200)}) {
        const bool answer = aqlprofile_spm_is_event_supported(gpu.registered, asked);
        EXPECT_EQ(answer, Streamed(gpu, {asked}).status == kOk) << target << " " << block;
        supported += int{answer};
      }
    }
  }
  EXPECT_GT(supported, 80);
  EXPECT_FALSE(aqlprofile_spm_is_event_supported({UINT64_MAX}, event(kSq, 0, 4)));
}

TEST(StreamPackets, IntervalsAreThoseThatTheQueryGives) {
  const auto ranges = [](const char* target) {
    std::string found;
    const auto keep = [](const aqlprofile_spm_available_configuration_t* all, size_t count, void* to) {
      for (const auto& range : std::span(all, count)) {
        *static_cast<std::string*>(to) += text(int{range.interval.mode}, ": ", range.interval.min_interval,
                                               "-", range.interval.max_interval, " ");
      }
      return kOk;
    };
    return aqlprofile_spm_query_agent_configurations(Gpu(target).registered, keep, &found) == kOk
               ? found
               : last_error();
  };
  EXPECT_EQ(ranges("gfx950"), "0: 32-65504 ");
  EXPECT_EQ(ranges("gfx1200"), "0: 1-65536 1: 1-65536 ");
  EXPECT_THAT(ranges("gfx90a"), HasSubstr("cannot stream"));

  const std::tuple<const char*, uint64_t, const char*> cases[] = {
      {"gfx942", 16, "= 0x203000"},
      {"gfx942", 1000, "= 0x3e03000"},
      {"gfx942", 65519, "= 0xffe03000"},
      {"gfx942", 65520, "and 65520 was"},
      {"gfx942", 15, "from 32 to 65504"},
      {"gfx942", UINT64_MAX, "from 32 to 65504"},
      {"gfx1201", 65536, "= 0xffff3000"},
      {"gfx1201", 0, "from 1 to 65536"},
      {"gfx1201", (1ULL << 32) + 1, "from 1 to 65536"}};
  for (const auto& [target, cycles, outcome] : cases) {
    EXPECT_THAT(start_of(target, {event(kCpc, 0, 1)}, {{kInterval, cycles}}), Contains(HasSubstr(outcome)));
  }
}

TEST(StreamPackets, RefusalsSayWhatAndWhy) {
  Events every_tca;
  for (uint32_t i = 0; i < 32 * 8; ++i) every_tca.push_back(event(kTca, i % 32, 1));
  const Events waves{event(kSq, 0, 4)};
  const std::tuple<const char*, Events, std::vector<aqlprofile_spm_parameter_t>, hsa_status_t, const char*>
      cases[] = {
          {"gfx90a",
           waves,
           {},
           HSA_STATUS_ERROR_INVALID_AGENT,
           "gfx90a cannot stream counters (SPM); these can: gfx940"},
          {"gfx942", {event(kGrbm, 0, 2)}, {}, kInvalid, "block GRBM cannot be streamed; these can: CPC"},
          {"gfx942", {event(kSq, 0, 4, k16)}, {}, kInvalid, "block SQ streams values of 32 bits only"},
          {"gfx942", {event(kTcc, 16, 4)}, {}, kInvalid, "block TCC has 16 instances"},
          {"gfx942", {}, {}, kInvalid, "no events"},
          {"gfx942", every_tca, {}, kError, "18 lines of a sample's global segment, which has 14"},
          {"gfx942", waves, {{kClock, 1}}, kInvalid, "shader clock only"},
          {"gfx1201", waves, {{kClock, 2}}, kInvalid, "sample mode 2"},
          {"gfx942", waves, {{AQLPROFILE_SPM_PARAMETER_TYPE_LAST, 0}}, kInvalid, "parameter 4 is unknown"},
          {"gfx942",
           waves,
           {{AQLPROFILE_SPM_PARAMETER_TYPE_BUFFER_SIZE, 5631}},
           kInvalid,
           "a buffer of 5632 to"},
          {"gfx942",
           waves,
           {{AQLPROFILE_SPM_PARAMETER_TYPE_BUFFER_SIZE, UINT64_MAX}},
           kInvalid,
           "to 4294967296 bytes"}};
  for (const auto& [target, events, parameters, status, reason] : cases) {
    const Streamed stream(Gpu(target), events, parameters);
    EXPECT_EQ(stream.status, status) << reason;
    EXPECT_THAT(last_error(), HasSubstr(reason));
  }
  for (const int succeeding : {0, 1}) {
    const Streamed stream(Gpu("gfx942"), waves, {}, succeeding);
    EXPECT_EQ(stream.status, kOutOfResources);
    EXPECT_EQ(stream.arena.live, 0);
    EXPECT_EQ(stream.handle.handle, 0U);
  }
}

}  // namespace
}  // namespace aqlprof::test
