// The model of streaming counters, driven by commands that are written by hand.
#include <gmock/gmock.h>

#include <vector>

#include "simulator/gpu/commands.h"
#include "simulator/gpu/streamer.h"

namespace aqlprof::sim::gpu {
namespace {

using testing::HasSubstr;

// Takes a second, and counts the same for every event.
struct LongDispatch final : Activity {
  explicit LongDispatch(uint64_t each) : each(each) {}
  uint64_t count(const Block& /*block*/, uint32_t /*event*/, const Place& /*place*/,
                 const Increment& /*before*/) const override {
    return each;
  }
  uint64_t cycles() const override { return 1'700'000'000; }
  std::unique_ptr<WaveSource> trace(const Place& /*engine*/) override { return nullptr; }

  uint64_t each;
};

// Two global lines, with the timestamp and TCC[1]'s lane 0, and two for each engine, with SQ's lanes 0 and 1.
struct Streaming : testing::Test {
  static constexpr size_t kSampleWords = 160;

  Streaming() {
    rig.device.with_streamer([](Streamer& streamer) { streamer.set_rings(true); });
  }

  void load(const std::string& ram, std::vector<uint32_t> words) {
    words.resize(16, UINT32_MAX);
    commands.write("RLC_SPM_" + ram + "_MUXSEL_ADDR", 0);
    for (const uint32_t word : words) commands.write("RLC_SPM_" + ram + "_MUXSEL_DATA", word);
  }

  Commands& program(uint32_t interval = 8192) {
    commands.write("RLC_PERFMON_CLK_CNTL", 1).write("RLC_SPM_PERFMON_CNTL", interval << 16 | 0x3000);
    commands.write("RLC_SPM_SQG_PERFMON_SAMPLE_DELAY", 16).write("RLC_SPM_TCC_PERFMON_SAMPLE_DELAY", 15);
    commands.write("SQ_PERFCOUNTER_CTRL", 0x40)
        .write("SQ_PERFCOUNTER0_SELECT", 0x0F3FF004)
        .write("TCC_PERFCOUNTER0_SELECT", 0x100011);
    load("GLOBAL", {0xF0F0F0F0, 0xF0F0F0F0, 0xFFFF0900});
    std::vector<uint32_t> engine(9, UINT32_MAX);
    engine[0] = 0xFFFF0240;
    engine[8] = 0xFFFF0241;
    load("SE", engine);
    return commands.write("RLC_SPM_PERFMON_SEGMENT_SIZE", 0x0842100A).write("COMPUTE_PERFCOUNT_ENABLE", 1);
  }

  std::string start() { return commands.write("CP_PERFMON_CNTL", 0x10).fault(); }

  std::vector<uint16_t> take(size_t samples) {
    std::vector<uint16_t> words(samples * kSampleWords);
    rig.device.with_streamer([&](Streamer& streamer) {
      const StreamRing::Taken taken = streamer.take(0, std::as_writable_bytes(std::span(words)));
      words.resize(taken.bytes / 2);
      lost_data |= taken.lost_data;
    });
    return words;
  }

  uint64_t take_waves() {
    const std::vector<uint16_t> words = take(100);
    uint64_t waves = 0;
    for (size_t line = 0; line < words.size() / 16; line += 2) waves += line % 10 == 0 ? 0 : words[16 * line];
    return waves;
  }

  Rig rig{uniform("gfx942", 1, 4, 1, 0x3FF)};
  Commands commands{rig};
  bool lost_data = false;
};

TEST_F(Streaming, SamplesAreTimedAndAddUpToTheDispatch) {
  program();
  ASSERT_EQ(start(), "");
  rig.dispatch(1001);
  const std::vector<uint16_t> first = take(1);
  // 8192 cycles of 1.7 GHz, in ticks of 100 MHz.
  EXPECT_EQ(first[0] | uint64_t{first[1]} << 16 | uint64_t{first[2]} << 32, rig.now + 481);
  EXPECT_EQ(take_waves() + first[32] + first[64] + first[96] + first[128], 1001U);
}

TEST_F(Streaming, EachSwitchIsNeeded) {
  for (const char* name : {"RLC_PERFMON_CLK_CNTL", "COMPUTE_PERFCOUNT_ENABLE", "SQ_PERFCOUNTER_CTRL",
                           "SQ_PERFCOUNTER0_SELECT"}) {
    program().write(name, 0).write("CP_PERFMON_CNTL", 0x20);
    ASSERT_EQ(start(), "");
    rig.dispatch(1001);
    EXPECT_EQ(take_waves(), 0U) << name;
  }
}

TEST_F(Streaming, ACounterClampsAtItsWidth) {
  program(0xFFE0);
  ASSERT_EQ(start(), "");
  (void)rig.device.end_dispatch(
      rig.device.begin_dispatch(Rig::kQueue, std::make_shared<LongDispatch>(25'953 * uint64_t{0x20003})));
  const std::vector<uint16_t> sample = take(1);
  EXPECT_EQ(std::tuple(sample[4], sample[32], sample[48]), std::tuple(0xFFFF, 3, 2));
}

TEST_F(Streaming, ALongDispatchWaitsForAHostThatKeepsUpAndOutrunsOneThatCannot) {
  program(0xFFE0);
  ASSERT_EQ(start(), "");
  for (const size_t at_a_time : {1000, 0}) {
    const DispatchId dispatch = rig.device.begin_dispatch(Rig::kQueue, std::make_shared<LongDispatch>(1));
    size_t words = 0;
    while (!rig.device.end_dispatch(dispatch)) words += take(at_a_time).size();
    words += take(StreamRing::kBytes / kSampleWords / 2 + 1).size();
    EXPECT_EQ(lost_data, at_a_time == 0);
    EXPECT_EQ(words / kSampleWords, lost_data ? StreamRing::kBytes / 320 : 25'953);
  }
}

TEST_F(Streaming, MistakesAreFaults) {
  commands.write("RLC_SPM_PERFMON_SEGMENT_SIZE", 0x1002);
  EXPECT_THAT(start(), HasSubstr("mux RAM never written"));
  program().write("RLC_SPM_PERFMON_SEGMENT_SIZE", 0x08421004);
  EXPECT_THAT(start(), HasSubstr("gives a sample 4 lines, and its segments 8"));
  for (const auto& [word, fault] : {std::pair{0x0600U, "0x0600, which names no block"},
                                    {0x0901U, "other parity"},
                                    {0x0908U, "lane 8 of TCC"},
                                    {0x0040U, "CPC_PERFMON_SAMPLE_DELAY was never written"}}) {
    program();
    load("GLOBAL", {word | 0xFFFF0000});
    EXPECT_THAT(start(), HasSubstr(fault));
  }
  EXPECT_THAT(commands.write("CP_PERFMON_CNTL", 0).fault(), HasSubstr("reset while the driver has its ring"));
}

}  // namespace
}  // namespace aqlprof::sim::gpu
