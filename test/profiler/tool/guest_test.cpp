// A program runs under the tool as it does alone.
#include "profiler/tool/profiled_run.h"

namespace aqlprof::test {
namespace {

using testing::HasSubstr;
using Guest = ProfiledRun;

TEST_F(Guest, TheToolBringsNoRuntimeAndExportsOnlyItsEntryPoints) {
  const std::string plugin = AQLPROF_LIB_DIR "/aqlprof/libaqlprof-tool.so";
  EXPECT_THAT(run({"ldd", plugin}).out,
              testing::AllOf(HasSubstr("aqlprofile64"), Not(HasSubstr("hsa-runtime"))));
  EXPECT_EQ(run({"env", "LC_ALL=C", "nm", "-D", "--defined-only", "--just-symbols", plugin}).out,
            "HSA_AMD_TOOL_PRIORITY\nOnLoad\nOnUnload\naqlprof_tool_flush\naqlprof_tool_replace\n");
}

TEST_F(Guest, NothingOfOursLoadsOrShowsACxxLibrary) {
  if (kSanitized) GTEST_SKIP() << "the sanitizers need it";
  use({"gfx90a"});
  job.host.streams = true;
  const std::string loaded = run_program({"cat", "/proc/self/maps"}).out;
  EXPECT_THAT(loaded, Not(testing::ContainsRegex("libstdc|libgcc_s|libfmt|libre2")));
  for (const char* file : {"/libhsa-amd-aqlprofile64.so", "/aqlprof/libaqlprof-tool.so",
                           "/aqlprof/libaqlprof-sim.so", "/aqlprof/libaqlprof-interposer.so"}) {
    EXPECT_THAT(loaded, HasSubstr(file));
    EXPECT_THAT(run({"nm", "-D", "--defined-only", AQLPROF_LIB_DIR + std::string(file)}).out,
                Not(testing::ContainsRegex(" _Z|__cxa|__gxx|_Unwind")));
  }
}

TEST_F(Guest, DemandingProgramsRunAsTheyDoAlone) {
  const std::string plain = TEST_APPS_DIR "/tool_test_demanding";
  const std::string sanitized = TEST_APPS_DIR "/tool_test_sanitized";
  use({"gfx90a"});
  job.host.streams = true;
  for (const std::string& program : {plain, sanitized}) {
    // AddressSanitizer's own dlopen loses the caller's search path.
    const std::string alone = run({program}).out;
    EXPECT_EQ(alone, program == plain && !kSanitized ? "1 2\n" : alone.substr(0, 2) + "2\n");
    EXPECT_EQ(run_program({program}).out, alone);
    const Outcome substituted = run_aqlprof({"exec", "--", program});
    EXPECT_EQ(substituted.out, alone);
    EXPECT_THAT(substituted.err, HasSubstr("our library was loaded"));
  }
}

TEST_F(Guest, RecordsNeverGoIntoTheProgramsFile) {
  const Outcome outcome = run_app({"take-descriptors"});
  ASSERT_TRUE(is_clean(outcome));
  EXPECT_EQ(outcome.out, "0\n");
  expect_exact_waves(1);
}

TEST_F(Guest, AQueueThatIsDestroyedUnderALongKernelLeavesNoProfileRunning) {
  use({"gfx90a"}, 1'500'000);
  const Outcome outcome = run_app({"interrupt"});
  EXPECT_EQ(outcome.code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("did not wait for the last 1 packet(s) of queue 1"));
  expect_exact_waves(1);
}

TEST_F(Guest, ExitNamesEveryBlockedQueue) {
  EXPECT_EQ(run_app({"blocked", "12"}).code, 0);
  EXPECT_EQ(all<records::Notice>().size(), 12U);
}

TEST_F(Guest, ARuntimeThatDidNotLoadTheToolIsAnError) {
  const Outcome outcome = run_program({"env", "HSA_TOOLS_LIB=", TOOL_TEST_APP, "end", "0"});
  EXPECT_EQ(outcome.code, 7);
  if (!all<records::Dispatch>().empty()) GTEST_SKIP() << "this ROCR finds a preloaded tool";
  EXPECT_THAT(records::tally_records(job.records).errors,
              testing::ElementsAre(HasSubstr("did not load the tool")));
}

}  // namespace
}  // namespace aqlprof::test
