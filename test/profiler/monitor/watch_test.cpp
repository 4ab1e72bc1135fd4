#include "profiler/monitor/watch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace aqlprof::monitor {
namespace {

struct Watched {
  Watched(const std::string& target, const std::vector<std::string>& names)
      : catalogue(metrics::typical_topology(target)) {
    const auto quantities = catalogue.resolve_all(names);
    const metrics::Plan plan = metrics::plan_passes(catalogue, quantities);
    for (const metrics::Pass& pass : plan.passes) layouts.push_back(catalogue.gpu().samples(pass.events));
    watch.emplace(catalogue.gpu(), quantities, plan, layouts);
    watch->started(0, 0);
  }

  // The first sample has this count, and the others none.
  bool count(uint64_t first, double time, size_t pass = 0) {
    std::vector<uint64_t> counts(layouts[pass].size());
    counts[0] = first;
    return watch->counted(counts, time);
  }

  metrics::Catalogue catalogue;
  std::vector<std::vector<metrics::Sample>> layouts;
  std::optional<Watch> watch;
};

TEST(Watch, FollowsCountersOfEveryWidthRoundTheirEnd) {
  const std::tuple<const char*, const char*, uint64_t, bool> cases[] = {
      {"gfx1100", "SQ_WAVES", UINT32_MAX, true},
      {"gfx90a", "SQ_WAVES", (1ULL << 48) - 1, false},
      {"gfx1100", "GRBM_COUNT", UINT64_MAX, false}};
  for (const auto& [target, name, greatest, narrow] : cases) {
    Watched gpu(target, {name});
    EXPECT_EQ(gpu.watch->wraps_soon(), narrow) << name;
    gpu.count(greatest - 4, 1);
    gpu.watch->end_interval(1);
    EXPECT_TRUE(gpu.count(15, 3));
    const Value value = gpu.watch->end_interval(3).values.at(0);
    EXPECT_EQ(value.amount, 20) << target << name;
    EXPECT_EQ(value.per_second, 10);
    EXPECT_EQ(value.coverage, 1);
  }
}

TEST(Watch, AnIntervalMayHoldManyWraps) {
  Watched gpu("gfx1201", {"SQ_WAVES"});
  for (uint32_t read = 1; read <= 8; ++read) gpu.count(static_cast<uint32_t>(read * 0xC0000000), read);
  EXPECT_EQ(gpu.watch->end_interval(8).values.at(0).amount, 6 * 0x1p32);
}

TEST(Watch, AResetIsNoWrap) {
  Watched gpu("gfx90a", {"SQ_WAVES"});
  gpu.count(1000, 1);
  EXPECT_FALSE(gpu.count(10, 2));
  gpu.count(30, 4);
  const Value value = gpu.watch->end_interval(4).values.at(0);
  EXPECT_EQ(value.amount, 1020);
  EXPECT_EQ(value.coverage, 0.75);
}

TEST(Watch, APassThatHadNoTurnGivesNoValue) {
  Watched gpu("gfx90a", {"TCC_HIT", "TCC_MISS", "TCC_REQ", "TCC_READ", "TCC_WRITE", "CU_NUM"});
  ASSERT_EQ(gpu.watch->pass_count(), 2);
  gpu.count(6, 2);
  const Reading cut_short = gpu.watch->end_interval(2);
  EXPECT_EQ(std::ranges::count_if(
                cut_short.values,
                [](const Value& value) { return value.coverage == 0 && std::isnan(value.amount); }),
            gpu.layouts[1].size() / gpu.catalogue.gpu().find_block("TCC")->instances);
  gpu.watch->started(1, 2);
  gpu.count(3, 8, 1);
  gpu.watch->end_interval(8);
  double all = 0;
  for (const Value& value : gpu.watch->all_intervals().values) {
    if (value.coverage < 1) all += value.per_second;
  }
  EXPECT_EQ(all, 6 / 2.0 + 3 / 6.0);
}

TEST(Watch, OnlyWhatAddsUpHasARate) {
  const Watched gpu("gfx90a", {"SQ_WAVES", "FETCH_SIZE", "L2CacheHit", "GPU_UTIL", "CU_NUM"});
  for (size_t i = 0; i < 5; ++i) EXPECT_EQ(gpu.watch->adds_up(i), i < 2) << i;
}

}  // namespace
}  // namespace aqlprof::monitor
