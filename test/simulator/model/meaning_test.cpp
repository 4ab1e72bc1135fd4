// Kernels with known answers hold the counters and the built-in metrics to their meaning.
#include <algorithm>
#include <bit>
#include <utility>

#include "simulator/model/chips.h"

namespace aqlprof::sim::model {
namespace {

class Meaning : public OnEachDesign {
 protected:
  std::string l2(const std::string& event) const { return (rdna() ? "GL2C_" : "TCC_") + event; }
  std::string lds(const std::string& event) const { return (rdna() ? "SQC_LDS_" : "SQ_LDS_") + event; }
  double value(const execute::Launch& launch, const std::string& name) {
    return chip.profile(launch, {name})[name];
  }

  // A kernel's arguments are fetched too, by each XCC.
  auto is_fetched(double bytes) const {
    return testing::AllOf(testing::Ge(bytes / 1024),
                          testing::Le(bytes / 1024 + 0.5 * chip.plan().silicon().xccs));
  }
};

INSTANTIATE_TEST_SUITE_P(Designs, Meaning, testing::ValuesIn(compiled_targets()), target_as_name);

TEST_P(Meaning, ACopyFetchesAndWritesItsBytes) {
  constexpr uint32_t kWords = 1 << 16;
  for (const auto& [kernel, items] : {std::pair("copy", kWords), std::pair("wide_copy", kWords / 4)}) {
    const Profile profile = chip.profile(launch(kernel, items, {buffer(kWords), buffer(kWords)}),
                                         {"FETCH_SIZE", "WRITE_SIZE", "SQ_WAVES"});
    EXPECT_THAT(profile["FETCH_SIZE"], is_fetched(4 * kWords)) << kernel;
    EXPECT_EQ(profile["WRITE_SIZE"], 4 * kWords / 1024) << kernel;
    EXPECT_EQ(profile["SQ_WAVES"], items / lanes()) << kernel;
  }
}

// As AMD has measured them for such a copy, on an MI350 and a gfx1151.
TEST_P(Meaning, ACopyIsOfFlatInstructionsAndPassesEveryCache) {
  if (GetParam() != "gfx950" && GetParam() != "gfx1151") GTEST_SKIP() << "it has not been measured";
  const execute::Launch work = launch("copy", 4096, {buffer(4096), buffer(4096)});
  EXPECT_EQ(value(work, "SQ_INSTS_FLAT"), 2 * 4096 / lanes());
  EXPECT_EQ(value(work, rdna() ? "SQ_INSTS_TEX_LOAD" : "TCC_BUBBLE"), 0);
  if (!rdna()) return;
  EXPECT_NEAR(value(work, "GL1C_REQ_MISS"), 4 * 4096 / 128.0 + 4 * 4096 / 64.0, 8);
}

TEST_P(Meaning, ALongCopyRunsAtLessThanThePeakBandwidthAndMoreThanHalf) {
  const gpu::Silicon& silicon = chip.plan().silicon();
  const double peak = silicon.xccs * silicon.capacities.memory_gb_per_s;
  // For 16 microseconds at the peak.
  const uint32_t items = static_cast<uint32_t>(peak * 16'000 / 128) / 256 * 256;
  if (items > 300'000) GTEST_SKIP() << "it takes too much memory";
  const Profile profile = chip.profile(launch("gather", items, {buffer(32 * items), buffer(items), 32}),
                                       {"FETCH_SIZE", "WRITE_SIZE"});
  const double rate = 1024 * (profile["FETCH_SIZE"] + profile["WRITE_SIZE"]) / profile.nanoseconds;
  EXPECT_THAT(rate / peak, testing::AllOf(testing::Gt(0.5), testing::Lt(0.86)));
}

TEST_P(Meaning, AWordFromEachLineFetchesTheWholeLine) {
  constexpr uint32_t kItems = 2048;
  const double line = design() == gpu::Design::kRdna4 ? 256 : design() >= gpu::Design::kCdna2 ? 128 : 64;
  EXPECT_THAT(value(launch("gather", kItems, {buffer(64 * kItems), buffer(kItems), 64}), "FETCH_SIZE"),
              is_fetched(line * kItems));
}

TEST_P(Meaning, ScatteredLanesTakeALookUpEach) {
  const std::string name = rdna() ? "TCP_REQ" : "TCP_TOTAL_CACHE_ACCESSES";
  if (chip.definition(name) == nullptr) GTEST_SKIP() << "it has no such counter";
  const auto lookups = [&](uint64_t stride) {
    return value(launch("gather", 256, {buffer(256 * 64), buffer(256), stride}), name);
  };
  const double together = rdna() ? 256 / 32 : 256 / 16;
  EXPECT_EQ(lookups(1), together + together);
  EXPECT_EQ(lookups(64), 256 + together);
}

TEST_P(Meaning, DataThatFitsTheL2IsFetchedOnceAndDataThatFitsTheL1IsAskedForOnce) {
  const auto reread = [&](uint64_t words, uint64_t times) {
    return chip.profile(launch("reread", 256, {buffer(words), buffer(256), words, times}),
                        {"FETCH_SIZE", l2("HIT"), l2("MISS")});
  };
  const auto requests = [&](const Profile& profile) { return profile[l2("HIT")] + profile[l2("MISS")]; };
  EXPECT_EQ(requests(reread(1024, 4)), requests(reread(1024, 1)));

  constexpr uint64_t kWords = 1 << 17;
  const Profile once = reread(kWords, 1);
  const Profile twice = reread(kWords, 2);
  EXPECT_THAT(twice["FETCH_SIZE"], is_fetched(4 * kWords));
  EXPECT_NEAR(requests(twice) / requests(once), 2, 0.01);
}

TEST_P(Meaning, DataThatOutgrowsTheL2IsFetchedEachTime) {
  if (chip.plan().silicon().capacities.l2_kib > 4096) GTEST_SKIP() << "it takes too long";
  constexpr uint64_t kWords = 1 << 21;
  EXPECT_THAT(value(launch("reread", 256, {buffer(kWords), buffer(256), kWords, 2}), "FETCH_SIZE"),
              is_fetched(2 * 4 * kWords));
}

TEST_P(Meaning, AStrideOfAllTheChannelsMakesOneHot) {
  const uint32_t channels = chip.plan().silicon().capacities.l2_channels;
  const auto hottest_share = [&](uint64_t stride) {
    const Quantity misses =
        chip.profile(launch("tally", 1024, {buffer(1024 * stride), stride}, 1024), {l2("MISS")})
            .quantities[l2("MISS")];
    return std::ranges::max(misses.values) / misses.total;
  };
  EXPECT_GT(hottest_share(64 * channels), 0.99);
  EXPECT_NEAR(hottest_share(64), 1.0 / channels, 0.01);
}

TEST_P(Meaning, EachMultiplyAddIsAnInstructionOrTwoOperations) {
  constexpr uint32_t kItems = 512, kTimes = 64;
  const auto more = [&](const char* kernel, const std::string& name) {
    const auto after = [&](uint64_t times) {
      return value(launch(kernel, kItems, {buffer(2 * kItems), times, 64}), name);
    };
    return after(2 * kTimes) - after(kTimes);
  };
  EXPECT_EQ(more("singles", "SQ_INSTS_VALU"), kItems * kTimes / lanes());
  if (rdna() || design() < gpu::Design::kCdna2) return;
  EXPECT_EQ(more("singles", "TOTAL_32_OPS"), 2 * kItems * kTimes);
  EXPECT_EQ(more("pairs", "TOTAL_32_OPS"), 2 * 2 * kItems * kTimes);
  EXPECT_EQ(more("doubles", "TOTAL_64_OPS"), 2 * kItems * kTimes);
  EXPECT_EQ(more("doubles", "TOTAL_32_OPS"), 0);
}

TEST_P(Meaning, ArithmeticTakesItsTimeAtTheChipsRate) {
  // A SIMD has four waves, and does 16 multiply-adds in a cycle on gfx9 and 32 later.
  const uint32_t items = 4 * gpu::kSimds * lanes();
  const auto cycles = [&](const char* kernel, uint64_t times) {
    return chip.watch(launch(kernel, items, {buffer(2 * items), times, 64}, items))->cycles();
  };
  const double each = (cycles("singles", 2048) - cycles("singles", 1024)) / 1024.0;
  EXPECT_THAT(each, testing::AllOf(testing::Ge(rdna() ? 4 : 16), testing::Le(rdna() ? 6 : 17)));
  const double slower = (cycles("doubles", 2048) - cycles("doubles", 1024)) / 1024.0 / each;
  EXPECT_EQ(slower > 1.5, design() < gpu::Design::kCdna2 || rdna()) << slower;
}

TEST_P(Meaning, IdleLanesLowerTheUtilisation) {
  if (rdna()) GTEST_SKIP() << "it has no such counter";
  EXPECT_EQ(value(launch("singles", 256, {buffer(256), 1024, 64}), "VALUUtilization"), 100);
  EXPECT_NEAR(value(launch("singles", 256, {buffer(256), 1024, 16}), "VALUUtilization"), 25, 0.5);
}

TEST_P(Meaning, AMatrixInstructionDoesAllItsProducts) {
  if (rdna() || design() < gpu::Design::kCdna2) GTEST_SKIP() << "it has no such counter";
  const Profile profile = chip.profile(launch("matrices", 64, {buffer(16 * 64), 10}, 64),
                                       {"MfmaFlopsF32", "SQ_INSTS_MFMA", "SQ_VALU_MFMA_BUSY_CYCLES"});
  EXPECT_EQ(profile["SQ_INSTS_MFMA"], 10);
  EXPECT_EQ(profile["MfmaFlopsF32"], 10 * 2 * 32 * 32 * 2);
  EXPECT_EQ(profile["SQ_VALU_MFMA_BUSY_CYCLES"], 10 * 64);
}

TEST_P(Meaning, LanesInOneBankTakeACycleEach) {
  // A store and a load, each for two groups of 32 lanes.
  constexpr std::pair<uint64_t, int> kWaysByStride[] = {{1, 1}, {2, 2}, {32, 32}, {33, 1}, {0, 1}};
  for (const auto& [stride, ways] : kWaysByStride) {
    const execute::Launch work = launch("banks", 64, {buffer(64), stride}, 64);
    EXPECT_EQ(value(work, lds("BANK_CONFLICT")), 4 * (ways - 1)) << "stride " << stride;
    if (chip.definition(lds("IDX_ACTIVE")) == nullptr) continue;
    EXPECT_EQ(value(work, lds("IDX_ACTIVE")), 4 * ways) << "stride " << stride;
  }
}

TEST_P(Meaning, ScratchReachesMemoryCoalesced) {
  EXPECT_EQ(value(launch("spill", 1024, {buffer(1024), 0}), "WRITE_SIZE"), (64 + 1) * 4);
}

TEST_P(Meaning, LdsLimitsHowManyWorkgroupsRunAtOnce) {
  const auto resident = [&](uint32_t lds_bytes) {
    execute::Launch work = launch("singles", 64, {0, 0, 0}, 64);
    work.lds_bytes = lds_bytes;
    return resident_workgroups(chip.plan(), work);
  };
  uint32_t cus = 0;
  for (const uint32_t mask : chip.plan().silicon().cu_masks) cus += std::popcount(mask);
  const gpu::Capacities& capacities = chip.plan().silicon().capacities;
  EXPECT_EQ(resident(capacities.lds_kib * 1024 / 2), 2 * cus);
  // On RDNA such a workgroup is two waves, and needs one of a CU's 16 barriers.
  EXPECT_EQ(resident(0), rdna() ? 16 * cus : 4 * capacities.waves_per_simd * cus);
}

TEST_P(Meaning, TheSameProgramGivesTheSameValuesWhereverItsMemoryIsAndOnAnyThreads) {
  const std::vector<std::string> names = {"GRBM_GUI_ACTIVE", "TA_TA_BUSY", l2("HIT"), l2("MISS")};
  const auto profile = [&](bool on_one_thread) {
    execute::Launch work = launch("reread", 256 * 150, {buffer(1 << 13), buffer(256 * 150), 1 << 13, 1});
    work.one_at_a_time = on_one_thread;
    return chip.profile(work, names).quantities;
  };
  EXPECT_EQ(profile(false), profile(true));
}

// Such a workgroup is played as it runs.
TEST_P(Meaning, AVeryLongWorkgroupIsCountedLikeAShortOne) {
  if (design() != gpu::Design::kCdna2 && design() != gpu::Design::kRdna3)
    GTEST_SKIP() << "two designs are enough";
  const auto reread = [&](uint64_t times) {
    return chip.profile(launch("reread", 256, {buffer(1 << 17), buffer(256), 1 << 17, times}),
                        {"FETCH_SIZE", "WRITE_SIZE", "GRBM_GUI_ACTIVE", l2("HIT")});
  };
  const Profile two = reread(2);
  const Profile three = reread(3);
  const Profile many = reread(52);
  EXPECT_EQ(many["FETCH_SIZE"], two["FETCH_SIZE"]);
  EXPECT_EQ(many["WRITE_SIZE"], two["WRITE_SIZE"]);
  for (const std::string& name : {std::string("GRBM_GUI_ACTIVE"), l2("HIT")}) {
    EXPECT_NEAR((many[name] - two[name]) / (three[name] - two[name]), 50, 2) << name;
  }
}

TEST(WavesOf64, AreCountedOnceOnRdnaAndIssueEachHalfThatHasWork) {
  const std::filesystem::path code = WAVE64_KERNEL_DIR "/gfx1100.hsaco";
  if (!std::filesystem::exists(code)) GTEST_SKIP() << "the compiler does not know gfx1100";
  ModelledGpu chip("gfx1100", code);
  std::vector<float> data(64);
  const uint64_t address = chip.place(data);
  const auto more = [&](const std::string& name, uint64_t lanes) {
    const auto after = [&](uint64_t times) {
      return chip.profile(chip.launch("singles", {64, 1, 1}, {64, 1, 1}, {address, times, lanes}),
                          {name})[name];
    };
    return after(64) - after(32);
  };
  EXPECT_EQ(more("SQ_INSTS_VALU", 64), 32);
  EXPECT_EQ(more("SQ_INSTS_WAVE32_VALU", 64), 64);
  EXPECT_EQ(more("SQ_INSTS_WAVE32_VALU", 32), 32);
}

}  // namespace
}  // namespace aqlprof::sim::model
