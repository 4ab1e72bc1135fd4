// What runtimes and drivers after ROCR 6.3 bring.
#include "profiler/tool/profiled_run.h"

namespace aqlprof::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class NewerRuntime : public ProfiledRun {
 protected:
  NewerRuntime() { stand_in = "newer_rocr"; }
  std::vector<std::string> errors() const { return records::tally_records(job.records).errors; }
};

TEST_F(NewerRuntime, QueuesFromDescriptorsKeepTheirSettings) {
  const Outcome outcome = run_app({"described"});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.out,
            "a hardware queue has priority 2\nstatus 0x1001, mask 15\nsize 64\nsize 0\nsize 128\n");
  expect_exact_waves(4);
}

TEST_F(NewerRuntime, CountedQueuesShareOneHardwareQueueToTheLast) {
  const Outcome outcome = run_app({"counted"});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.out, "the counted queue is released\n");
  expect_exact_waves(6);
  EXPECT_THAT(column(all<records::Dispatch>(), &records::Dispatch::queue), testing::Each(1));
}

TEST_F(NewerRuntime, OneRingMayHandOverManyPackets) {
  ASSERT_TRUE(is_clean(run_app({"batches"})));
  expect_exact_waves(120);
}

TEST_F(NewerRuntime, AnExtendedDispatchWaitsForItsSignalBeforeItsTurn) {
  ASSERT_TRUE(is_clean(run_app({"extended"})));
  const auto dispatches = all<records::Dispatch>();
  ASSERT_THAT(column(dispatches, &records::Dispatch::id), ElementsAre(2, 1));
  EXPECT_THAT(dispatches[1].grid, ElementsAre(3 * 2 * 64, 2, 1));
  EXPECT_EQ(std::accumulate(dispatches[1].values.begin(), dispatches[1].values.end(), uint64_t{0}), 12U);
}

TEST_F(NewerRuntime, OnlyTheGpuChangesASignalInItsMemory) {
  ASSERT_TRUE(is_clean(run_app({"device-signal"})));
  expect_exact_waves(2);
}

TEST_F(NewerRuntime, AQueueThatWeDidNotSeeMadeIsAnError) {
  EXPECT_EQ(run_app({"future-queue"}).code, 0);
  EXPECT_THAT(errors(), ElementsAre(HasSubstr("a queue that aqlprof did not see it create")));
}

TEST_F(NewerRuntime, APacketThatWeDoNotKnowIsAnError) {
  use({"gfx90a"});
  EXPECT_EQ(run_app({"unknown-packet"}).code, 0);
  EXPECT_THAT(errors(), ElementsAre(HasSubstr("vendor packets of format 4")));
}

TEST_F(NewerRuntime, TheProgramsOwnProfilerSeesItsKernelsToo) {
  use({"gfx90a"}, 2000);
  stand_in = "own_profiler";
  const Outcome outcome = run_app({"launch", "5"});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_THAT(outcome.out, HasSubstr("the program's profiler saw 5 dispatches"));
  if (outcome.out.find("old runtime") != std::string::npos) GTEST_SKIP() << "rocprofiler-sdk needs ROCR 6";
  expect_exact_waves(5);
  for (const records::Dispatch& dispatch : all<records::Dispatch>())
    EXPECT_GT(dispatch.end - dispatch.start, 1'900'000U);
}

class ProfilerRequest : public ProfiledRun, public testing::WithParamInterface<const char*> {
 protected:
  ProfilerRequest() {
    use({"gfx90a"});
    chips[0].profiler_request = GetParam();
    chips[0].ptl = true;
  }
};

TEST_P(ProfilerRequest, PtlIsOffDuringTheRunEvenWithoutTheRightToLock) {
  chips[0].perfmon_capable = false;
  const std::string show = "cat /sys/class/drm/renderD128/device/ptl/ptl_enable";
  const Outcome outcome =
      run_program({"sh", "-c", show + "; \"$0\" meanwhile '" + show + "'; " + show, TOOL_TEST_APP});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.out, "enabled\ndisabled\nenabled\n");
}

TEST_P(ProfilerRequest, ALockThatAnotherProcessHoldsGetsANotice) {
  EXPECT_EQ(run_app({"meanwhile", "'" TOOL_TEST_APP "' launch 1"}).code, 0);
  EXPECT_THAT(column(all<records::Notice>(), &records::Notice::text),
              ElementsAre(HasSubstr("another process holds the driver's lock")));
  expect_exact_waves(2);
}

INSTANTIATE_TEST_SUITE_P(Tool, ProfilerRequest, testing::Values("amd", "amd-1.23", "mainline"));

}  // namespace
}  // namespace aqlprof::test
