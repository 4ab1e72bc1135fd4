// The tool inside whole programs.
#include <csignal>
#include <map>
#include <set>

#include "profiler/tool/profiled_run.h"

namespace aqlprof::test {
namespace {

using records::Dispatch;
using testing::ElementsAre;
using testing::HasSubstr;

class EachChip : public ProfiledRun, public testing::WithParamInterface<const char*> {};

TEST_P(EachChip, CountsExactWavesOnManyThreads) {
  use({GetParam()});
  const Outcome outcome = run_app({"threads", "40", "3"});
  if (!chip_is_known()) GTEST_SKIP() << "this ROCR or clang does not know " << GetParam();
  ASSERT_TRUE(is_clean(outcome));
  expect_exact_waves(120);
  const auto threads = column(all<Dispatch>(), &Dispatch::thread);
  EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), 3U);
}

TEST_P(EachChip, ReadsResourcesFromTheCodeObject) {
  use({GetParam()});
  const Outcome outcome = run_app({"names"});
  if (!chip_is_known()) GTEST_SKIP() << "this ROCR or clang does not know " << GetParam();
  ASSERT_TRUE(is_clean(outcome));
  const auto kernels = all<records::Kernel>();
  ASSERT_THAT(column(kernels, &records::Kernel::symbol),
              ElementsAre("first.kd", "second.kd", "_ZN2la5scaleIfLi4EEEvPT_i.kd",
                          "=odd, \"name\" <b>&amp;</b></script>.kd", "heavy.kd"));
  const records::Kernel& heavy = kernels.back();
  EXPECT_EQ(heavy.lds_bytes, 4096U);
  EXPECT_EQ(heavy.vgprs, chips[0].rdna() ? 104U : 100U);
  EXPECT_EQ(heavy.sgprs, chips[0].rdna() ? 128U : 48U);
  EXPECT_EQ(heavy.wave_size, chips[0].rdna() ? 32U : 64U);
}

INSTANTIATE_TEST_SUITE_P(Tool, EachChip,
                         testing::Values("gfx90a", "gfx942", "gfx1030", "gfx1100-harvested", "gfx1201"));

TEST_F(ProfiledRun, DescribesEachDispatchAndSample) {
  ASSERT_TRUE(is_clean(run_app({"launch", "3"})));
  const auto dispatches = all<Dispatch>();
  EXPECT_THAT(column(dispatches, &Dispatch::id), ElementsAre(1, 2, 3));
  const auto kernels = all<records::Kernel>();
  ASSERT_THAT(column(kernels, &records::Kernel::symbol), ElementsAre("first.kd", "second.kd"));
  EXPECT_THAT(column(dispatches, &Dispatch::kernel),
              ElementsAre(kernels[0].id, kernels[1].id, kernels[0].id));
  // The program loads its five kernels twice, and takes one from each copy.
  EXPECT_THAT(kernels[0].id, testing::AllOf(testing::Ge(1U), testing::Le(5U)));
  EXPECT_THAT(kernels[1].id, testing::AllOf(testing::Ge(6U), testing::Le(10U)));
  EXPECT_THAT(column(dispatches, &Dispatch::launch), ElementsAre(1, 1, 2));
  EXPECT_THAT(dispatches.at(2).grid, ElementsAre(192, 1, 1));
  EXPECT_THAT(dispatches.at(2).values, ElementsAre(1, 1, 1, 0, 0, 0, 0, 0));
  EXPECT_EQ(dispatches.at(2).thread, all<records::Process>().at(0).pid);
  EXPECT_THAT(all<records::Process>().at(0).command, ElementsAre(TOOL_TEST_APP, "launch", "3"));
  const metrics::Sample last = all<records::Layout>().at(0).samples.at(7);
  EXPECT_EQ(last.event, kSqWaves);
  EXPECT_EQ(last.place[metrics::kShaderEngine], 7);
}

TEST_F(ProfiledRun, ThreadsMayShareAQueue) {
  ASSERT_TRUE(is_clean(run_app({"shared-queue", "300", "4"})));
  expect_exact_waves(1200);
  std::map<uint32_t, int> by_thread;
  for (const Dispatch& dispatch : all<Dispatch>()) ++by_thread[dispatch.thread];
  EXPECT_THAT(by_thread, testing::AllOf(testing::SizeIs(4), testing::Each(testing::Pair(testing::_, 300))));
}

TEST_F(ProfiledRun, StreamsThatWaitForEachOtherFinish) {
  ASSERT_TRUE(is_clean(run_app({"streams", "32"})));
  expect_exact_waves(64);
  job.filter.include = "second";
  ASSERT_TRUE(is_clean(run_app({"streams", "32"})));
  expect_exact_waves(64);
}

TEST_F(ProfiledRun, GpusThatWaitForEachOtherFinish) {
  use({"gfx90a", "gfx1030"});
  ASSERT_TRUE(is_clean(run_app({"gpus"})));
  expect_exact_waves(8);
}

TEST_F(ProfiledRun, OtherQueuesUnprofiledDispatchesAreNotCounted) {
  use({"gfx90a"}, 200);
  job.filter.include = "first";
  ASSERT_TRUE(is_clean(run_app({"threads", "60", "4"})));
  expect_exact_waves(240);
  EXPECT_EQ(records::tally_records(job.records).selected, 120U);
}

TEST_F(ProfiledRun, ManyDispatchesOnSmallQueuesNeedNoMoreMemory) {
  const auto peak_kib = [&](size_t each) {
    const Outcome outcome = run_app({"launch", std::to_string(each), "4"});
    EXPECT_TRUE(is_clean(outcome));
    expect_exact_waves(4 * each);
    return std::stol(outcome.out.substr(outcome.out.find(':') + 1));
  };
  const long few = peak_kib(500);
  const long many = peak_kib(kSanitized ? 2'000 : 50'000);
  // Even 8 bytes for each dispatch would be more than this.
  if (!kSanitized) {
    EXPECT_LT(many - few, 1500);
  }
}

TEST_F(ProfiledRun, GroupsTakeTurns) {
  use({"gfx90a"});
  std::get<records::Counting>(job.gpus[0].mode).groups.push_back({{.block = 3, .id = 2}});
  job.group_interval = 2;
  job.filter.dispatches = {2, 6};
  ASSERT_TRUE(is_clean(run_app({"launch", "7"})));
  EXPECT_THAT(column(all<Dispatch>(), &Dispatch::layout), ElementsAre(0, 1, 1, 2, 2, 1, 0));
  EXPECT_THAT(all<Dispatch>().at(3).values, ElementsAre(0x04'00200000 + 4));
}

TEST_F(ProfiledRun, TimesDispatchesWithNoCounters) {
  use({"gfx90a"}, 2000);
  job.gpus[0].mode = records::Timing();
  ASSERT_TRUE(is_clean(run_app({"streams", "3"})));
  ASSERT_EQ(all<Dispatch>().size(), 6U);
  for (const Dispatch& dispatch : all<Dispatch>()) {
    EXPECT_EQ(dispatch.layout, 0U);
    EXPECT_GT(dispatch.end - dispatch.start, 1'900'000U);
  }
}

TEST_F(ProfiledRun, TheProgramsOwnTimerStillTimesItsKernel) {
  use({"gfx90a"}, 2000);
  const Outcome outcome = run_app({"own-timer"});
  ASSERT_TRUE(is_clean(outcome));
  const Dispatch dispatch = all<Dispatch>().at(0);
  EXPECT_NEAR(std::stod(outcome.out), dispatch.end - dispatch.start, 0.1 * (dispatch.end - dispatch.start));
}

TEST_F(ProfiledRun, LeavesAloneTheGpusThatItShould) {
  use({"gfx90a", "gfx90a", "gfx90a"});
  job.gpus[0].left_alone = "not supported";
  job.gpus.pop_back();
  const Outcome outcome = run_app({"launch", "2"});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: agent 3 (gfx90a) is not profiled"));
  EXPECT_THAT(column(all<Dispatch>(), &Dispatch::node), ElementsAre(2, 2));
  EXPECT_EQ(all<records::Notice>().size(), 1U);
}

TEST_F(ProfiledRun, FinishedDispatchesSurviveAnyEnding) {
  const std::array<int, 4> codes = {7, 7, 128 + SIGABRT, 128 + SIGKILL};
  for (size_t how = 0; how < codes.size(); ++how) {
    EXPECT_EQ(run_app({"end", std::to_string(how), "100"}).code, codes[how]);
    expect_exact_waves(100);
  }
}

TEST_F(ProfiledRun, DispatchesThatTheProgramDoesNotWaitForAreRecorded) {
  use({"gfx90a"}, 1000);
  ASSERT_TRUE(is_clean(run_app({"unwaited", "30"})));
  expect_exact_waves(30);
}

TEST_F(ProfiledRun, ABlockedQueueCanBeDestroyed) {
  const Outcome outcome = run_app({"abandon"});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("did not wait for the last 1 packet(s) of queue 1"));
  expect_exact_waves(1);
}

TEST_F(ProfiledRun, EachProcessHasItsOwnFile) {
  ASSERT_TRUE(is_clean(run_app({"children"})));
  EXPECT_EQ(records::tally_records(job.records).attached, 3U);
  expect_exact_waves(3);
}

TEST_F(ProfiledRun, NumbersGoOnAfterARestartOrAReload) {
  ASSERT_TRUE(is_clean(run_app({"restart"})));
  expect_exact_waves(2);
  EXPECT_THAT(column(all<Dispatch>(), &Dispatch::launch), ElementsAre(1, 2));

  ASSERT_TRUE(is_clean(run_app({"reload"})));
  EXPECT_THAT(column(all<records::Kernel>(), &records::Kernel::symbol),
              ElementsAre("first.kd", "second.kd", "first.kd"));
  EXPECT_THAT(column(all<Dispatch>(), &Dispatch::launch), ElementsAre(1, 1, 2));
}

TEST_F(ProfiledRun, AttachesByPreloadingAlone) {
  const Outcome outcome = run_app({"overwrite"});
  ASSERT_TRUE(is_clean(outcome));
  if (outcome.out == "old runtime\n") GTEST_SKIP() << "ROCR looks for preloaded tools only from 5.3 on";
  expect_exact_waves(1);
}

TEST_F(ProfiledRun, AFileThatCannotGrowIsAnError) {
  const Outcome outcome = run_app({"small-disk"});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("no later dispatch is recorded"));
  EXPECT_THAT(records::tally_records(job.records).errors, ElementsAre(HasSubstr("File too large")));
}

TEST_F(ProfiledRun, AQueueKeepsItsSizeAndSettings) {
  const Outcome outcome = run_app({"settings"});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.out, "size 64, mask 15\n");
  expect_exact_waves(1);
}

TEST_F(ProfiledRun, AProgramMayWaitForEachDispatchAndThenStop) {
  ASSERT_TRUE(is_clean(run_app({"changing-habit"})));
  expect_exact_waves(101);
}

TEST_F(ProfiledRun, ADoorbellThatTheGpuRingsIsHeard) {
  ASSERT_TRUE(is_clean(run_app({"rung-by-gpu"})));
  expect_exact_waves(1);
}

TEST_F(ProfiledRun, TakesNoMoreHardwareQueuesThanTheProgramAlone) {
  use({"gfx1030"});
  // The runtime has one of its own.
  const auto warns = [&](uint32_t queues) {
    return run_app({"launch", "2", std::to_string(queues)}).err.find("oversubscribed") != std::string::npos;
  };
  EXPECT_TRUE(warns(chips[0].cp_queues + 1));
  EXPECT_FALSE(warns(chips[0].cp_queues - 2));
  expect_exact_waves(2 * (chips[0].cp_queues - 2));
}

}  // namespace
}  // namespace aqlprof::test
