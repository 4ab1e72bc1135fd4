// The counter model, against streams written by hand and values worked out by hand.
#include <gtest/gtest.h>

#include <thread>

#include "simulator/gpu/commands.h"

namespace aqlprof::sim::gpu {
namespace {

constexpr uint32_t kStart = 1;
constexpr uint32_t kStop = 2;
constexpr uint32_t kSample = 0x400;
constexpr uint32_t kAllSimds = 0x0F000000;
constexpr uint32_t kSqWavesEvent = 4;

struct Bench {
  explicit Bench(const Silicon& silicon) : rig(silicon) {}

  // Runs the commands so far, and all else that counting needs but the write to `omitted`.
  void start(const std::string& omitted = "") {
    std::vector<std::pair<std::string, uint32_t>> writes = {
        {"SQ_PERFCOUNTER_CTRL", 0x40}, {"COMPUTE_PERFCOUNT_ENABLE", 1}, {"CP_PERFMON_CNTL", kStart}};
    if (rig.plan.generation() == Generation::kGfx9) {
      writes.insert(writes.begin(), {{"RLC_PERFMON_CLK_CNTL", 1}, {"SQ_PERFCOUNTER_MASK", ~0U}});
    }
    commands.broadcast();
    for (const auto& [name, value] : writes) {
      if (name != omitted) commands.write(name, value);
    }
    commands.run();
  }

  void control(uint32_t value) { commands.write("CP_PERFMON_CNTL", value).run(); }

  uint64_t read(const std::string& counter, const Place& place = {}) {
    const auto half = [&](const char* suffix) -> uint64_t {
      commands.index(place.engine, place.array, place.instance);
      return commands.read(counter + suffix, place.xcc);
    };
    return half("_HI") << 32 | half("_LO");
  }

  uint64_t sample(const std::string& counter, const Place& place = {}) {
    control(kStart | kSample);
    return read(counter, place);
  }

  Rig rig;
  Commands commands{rig};
};

Silicon two_xccs() { return uniform("gfx942", 2, 2, 1, 0b1011); }

TEST(Waves, PartialWorkgroupsAndWavesAreCounted) {
  EXPECT_EQ(count_waves({{1024, 1, 1}, {256, 1, 1}, 64}), 16);
  EXPECT_EQ(count_waves({{1024, 1, 1}, {256, 1, 1}, 32}), 32);
  EXPECT_EQ(count_waves({{1000, 1, 1}, {100, 1, 1}, 64}), 20);
  EXPECT_EQ(count_waves({{257, 1, 1}, {256, 1, 1}, 64}), 5);
  EXPECT_EQ(count_waves({{20, 20, 3}, {16, 16, 2}, 64}), 8 + 2 + 2 + 1 + 4 + 1 + 1 + 1);
  EXPECT_EQ(count_waves({{0, 1, 1}, {64, 1, 1}, 64}), 0);
}

TEST(Counting, TheValueNamesBlockEventAndPlace) {
  Bench bench(two_xccs());
  bench.commands.write("TCP_PERFCOUNTER2_SELECT", 0x2A);
  bench.start();
  bench.rig.dispatch(0x10);
  EXPECT_EQ(bench.sample("TCP_PERFCOUNTER2", {.xcc = 1, .engine = 1, .instance = 3}), 0x0E'02A11003 + 0x10);
  EXPECT_EQ(bench.read("TCP_PERFCOUNTER2"), 0x0E'02A00000 + 0x10);
  EXPECT_EQ(bench.read("TCP_PERFCOUNTER1"), 0) << "never selected";
  EXPECT_EQ(bench.read("TCP_PERFCOUNTER2", {.instance = 2}), 0) << "a CU that is fused off";
  EXPECT_EQ(bench.read("TCP_PERFCOUNTER2", {.instance = 15}), 0) << "more CUs than the chip has";
}

TEST(Counting, OnlyTheSelectedPlaceCounts) {
  Bench bench(two_xccs());
  bench.commands.index(1, kAll, 3).write("TA_PERFCOUNTER0_SELECT", 9).broadcast().only_on(1);
  bench.start();
  bench.rig.dispatch(1);
  EXPECT_EQ(bench.sample("TA_PERFCOUNTER0", {.xcc = 1, .engine = 1, .instance = 3}), 0x0B'00911004);
  EXPECT_EQ(bench.read("TA_PERFCOUNTER0", {.xcc = 0, .engine = 1, .instance = 3}), 0);
  EXPECT_EQ(bench.read("TA_PERFCOUNTER0", {.xcc = 1, .engine = 0, .instance = 3}), 0);
  EXPECT_EQ(bench.read("TA_PERFCOUNTER0", {.xcc = 1, .engine = 1, .instance = 1}), 0);
}

TEST(Counting, EveryPartOfTheSetUpIsNeeded) {
  const auto waves_without = [](const std::string& omitted, uint32_t simds = kAllSimds) {
    Bench bench(uniform("gfx90a", 1, 1, 1, 0xF));
    bench.commands.write("SQ_PERFCOUNTER0_SELECT", kSqWavesEvent | simds);
    bench.start(omitted);
    bench.rig.dispatch(7);
    return bench.sample("SQ_PERFCOUNTER0");
  };
  EXPECT_EQ(waves_without(""), 7);
  EXPECT_EQ(waves_without("", 0), 0);
  for (const char* name : {"RLC_PERFMON_CLK_CNTL", "SQ_PERFCOUNTER_MASK", "SQ_PERFCOUNTER_CTRL",
                           "COMPUTE_PERFCOUNT_ENABLE", "CP_PERFMON_CNTL"}) {
    EXPECT_EQ(waves_without(name), 0) << name;
  }
}

TEST(Counting, StartSampleStopAndReset) {
  Bench bench(uniform("gfx1030", 1, 1, 2, 0xF));
  bench.commands.write("SQ_PERFCOUNTER0_SELECT", kSqWavesEvent).run();
  bench.rig.dispatch(1000);
  bench.start();
  bench.rig.dispatch(1);
  EXPECT_EQ(bench.read("SQ_PERFCOUNTER0"), 0) << "not sampled";
  EXPECT_EQ(bench.sample("SQ_PERFCOUNTER0"), 1);
  bench.control(kStart);
  bench.rig.dispatch(20);
  EXPECT_EQ(bench.read("SQ_PERFCOUNTER0"), 1) << "the last sample stays";
  bench.control(kStop | kSample);
  bench.rig.dispatch(300);
  EXPECT_EQ(bench.read("SQ_PERFCOUNTER0"), 21);
  bench.control(0);
  EXPECT_EQ(bench.sample("SQ_PERFCOUNTER0"), 0);
}

TEST(Counting, WavesAreDealtToActiveEnginesAndWgps) {
  Bench bench({"gfx1100", 1, 3, 2, {0b11'00'11, 0b11, 0, 0, 0b11, 0}});
  // The second counter has the third select.
  bench.commands.write("SQ_PERFCOUNTER2_SELECT", kSqWavesEvent);
  bench.start();
  bench.rig.dispatch(15);
  bench.control(kStart | kSample);
  const auto on = [&](uint32_t engine, uint32_t array, uint32_t wgp) {
    return bench.commands.index(engine, array, wgp << 2).read("SQ_PERFCOUNTER1_LO");
  };
  EXPECT_EQ(on(0, 0, 0), 3);
  EXPECT_EQ(on(0, 0, 2), 3);
  EXPECT_EQ(on(0, 1, 0), 2);
  EXPECT_EQ(on(2, 0, 0), 7);
}

TEST(Counting, AWgpCounterWrapsAt32Bits) {
  Bench bench(uniform("gfx1100", 1, 1, 1, 3));
  bench.commands.write("SQ_PERFCOUNTER0_SELECT", kSqWavesEvent);
  bench.start();
  bench.rig.dispatch(0xFFFFFFFF);
  bench.rig.dispatch(6);
  EXPECT_EQ(bench.commands.write("CP_PERFMON_CNTL", kStart | kSample).read("SQ_PERFCOUNTER0_LO"), 5);
}

TEST(Counting, AnAccumulatorFollowsTheCounterBeforeIt) {
  Bench bench(uniform("gfx90a", 1, 1, 1, 0xF));
  int counter = 0;
  for (const uint32_t event : {1, 4, 1, 4, 185}) {
    bench.commands.write("SQ_PERFCOUNTER" + std::to_string(counter++) + "_SELECT", event | kAllSimds);
  }
  bench.start();
  bench.rig.dispatch(10);
  EXPECT_EQ(bench.sample("SQ_PERFCOUNTER0"), 0);
  EXPECT_EQ(bench.read("SQ_PERFCOUNTER2"), 20);
  EXPECT_EQ(bench.read("SQ_PERFCOUNTER4"), 80);
}

TEST(Counting, ASharedResultPairOnAnIoDie) {
  constexpr uint32_t kEnable = 1 << 28;
  constexpr uint32_t kEnableAny = 1 << 24;
  constexpr uint32_t kClearAll = 1 << 25;
  Bench bench(two_xccs());
  Commands& commands = bench.commands;
  const auto on = [&](uint64_t die, const std::string& name) {
    return commands.address("RPB_PERFCOUNTER" + name) | die << 30 | uint64_t{1} << 32;
  };
  const auto result = [&](uint32_t die, uint32_t counter, const char* half = "_LO") {
    return commands.write(on(die, "_RSLT_CNTL"), counter).read(on(die, half));
  };
  for (const uint32_t die : {1, 2}) commands.write(on(die, "0_CFG"), 5).write(on(die, "3_CFG"), 6 | kEnable);
  commands.write(on(2, "_RSLT_CNTL"), kEnableAny).run();
  bench.rig.dispatch(0x10);

  EXPECT_EQ(result(2, 3), 0x00600012);
  EXPECT_EQ(result(2, 3, "_HI"), 25);
  EXPECT_EQ(result(2, 0), 0) << "not enabled in its CFG register";
  EXPECT_EQ(result(1, 3), 0) << "that die was never started";
  bench.rig.dispatch(0x10);
  EXPECT_EQ(result(2, 3), 0x00600012) << "choosing a result has stopped it";
  EXPECT_EQ(result(2, 3 | kClearAll), 0);
}

TEST(Counting, GatedCountersReadZero) {
  Silicon silicon = uniform("gfx1100", 1, 1, 1, 3);
  silicon.counters_gated = true;
  Bench bench(silicon);
  bench.commands.write("GRBM_PERFCOUNTER0_SELECT", 2);
  bench.start();
  bench.rig.dispatch(5);
  EXPECT_EQ(bench.sample("GRBM_PERFCOUNTER0"), 0);
}

TEST(Ordering, AWaitForIdleEndsTheDispatchesOfItsOwnQueue) {
  Bench bench(uniform("gfx90a", 1, 1, 1, 0xF));
  bench.commands.write("SQ_PERFCOUNTER0_SELECT", kSqWavesEvent | kAllSimds);
  bench.start();
  const DispatchId own = bench.rig.begin(3);
  const DispatchId other = bench.rig.begin(40, Rig::kQueue + 1);
  EXPECT_EQ(bench.sample("SQ_PERFCOUNTER0"), 0);
  bench.commands.wait_for_idle().run();
  EXPECT_EQ(bench.read("SQ_PERFCOUNTER0"), 3);
  EXPECT_TRUE(bench.rig.device.end_dispatch(own));
  EXPECT_TRUE(bench.rig.device.end_dispatch(other));
  EXPECT_EQ(bench.read("SQ_PERFCOUNTER0"), 43);
}

TEST(Ordering, AResultStaysInItsXccsCacheUntilFlushed) {
  Rig rig(two_xccs());
  Commands commands(rig);
  const uint32_t* results = rig.allocate(512);
  const uint32_t counter = commands.address("GRBM_PERFCOUNTER0_LO");
  commands.copy(counter, results).copy(counter, results + 64).only_on(1).run();
  commands.flush(results, 512).only_on(0).run();
  EXPECT_EQ(results[0], Rig::kDirt);
  commands.flush(results, 256).run();
  EXPECT_EQ(results[0], 0);
  EXPECT_EQ(results[64], Rig::kDirt);
  rig.device.write_back();
  EXPECT_EQ(results[64], 0);
}

TEST(Ordering, AConfirmedWriteNeedsNoFlush) {
  Rig rig(uniform("gfx1201", 1, 1, 1, 3));
  const uint32_t* memory = rig.allocate(16);
  const auto low = static_cast<uint32_t>(address_of(memory));
  const auto high = static_cast<uint32_t>(address_of(memory) >> 32);
  Commands(rig)
      .packet(Commands::kWriteData, {0x100500, low, high, 11, 22})
      .packet(Commands::kCopyData, {0x110509, 0, 0, low + 8, high})
      .run();
  EXPECT_EQ(std::vector(memory, memory + 4), (std::vector<uint32_t>{11, 22, 0x56789ABC, 0x1234}));
}

TEST(Ordering, DispatchesFromManyThreadsAreAllCounted) {
  Bench bench(uniform("gfx90a", 1, 1, 1, 0xF));
  bench.commands.write("SQ_PERFCOUNTER0_SELECT", kSqWavesEvent | kAllSimds);
  bench.start();
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 1000; ++i) bench.rig.dispatch(3);
      });
    }
  }
  EXPECT_EQ(bench.sample("SQ_PERFCOUNTER0"), 24000);
}

}  // namespace
}  // namespace aqlprof::sim::gpu
