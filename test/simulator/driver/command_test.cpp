// `aqlprof sim`, as a user meets it.
#include <gmock/gmock.h>

#include <csignal>

#include "support/process.h"

namespace aqlprof::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr int kCheckFailed = 70;

Outcome simulate(const std::string& gpus, std::vector<std::string> command) {
  command.insert(command.begin(), {"sim", "--gpu", gpus, "--"});
  return run_aqlprof(command);
}

void expect_failed_check(const Outcome& outcome, const char* cause) {
  EXPECT_EQ(outcome.code, kCheckFailed);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(cause), HasSubstr("the run failed a check")));
}

TEST(SimCommand, ListsAndDescribesChips) {
  EXPECT_THAT(run_aqlprof({"sim", "--list"}).out, ContainsRegex("\ngfx942-qpx +2 +8 +8 +76  one of four"));
  const TempDir folder;
  const auto file = folder.write("a copy.json", run_aqlprof({"sim", "--describe", "gfx1030-harvested"}).out);
  EXPECT_EQ(simulate("gfx906," + file.string(), {"printenv", "AQLPROF_SIM"}).out,
            "gfx906,gfx1030-harvested\n");
}

TEST(SimCommand, RefusesWhatItCannotRun) {
  EXPECT_EQ(run_aqlprof({"sim", "--gpu", "gfx90a"}).code, 2);
  EXPECT_EQ(run_aqlprof({"sim", "--", "true"}).code, 2);
  EXPECT_EQ(run_aqlprof({"sim", "--gpu", "gfx90a", "--check-races", "--", "true"}).code, 2);
  const Outcome mistyped = run_aqlprof({"sim", "--gpu", "gfx90a", "--execute", "--check-race", "--", "true"});
  EXPECT_EQ(mistyped.code, 2);
  EXPECT_THAT(mistyped.err, HasSubstr("\"--check-race\" is not supported"));
  EXPECT_THAT(simulate("gfx1299", {"true"}).err,
              HasSubstr("\"gfx1299\" is neither a built-in chip nor a file"));
  const TempDir folder;
  const Outcome unmodelled =
      simulate(folder.write("new.json", R"({"base": "gfx1201", "target": "gfx1299"})"), {"true"});
  EXPECT_EQ(unmodelled.code, 1);
  EXPECT_THAT(unmodelled.err, HasSubstr("cannot simulate gfx1299"));
  const Outcome missing = simulate("gfx90a", {"no-such-program"});
  EXPECT_EQ(missing.code, 127);
  EXPECT_THAT(missing.err, HasSubstr("cannot run no-such-program"));
}

TEST(SimCommand, PassesOnArgumentsOutputAndExitCode) {
  const Outcome outcome = simulate(
      "gfx90a", {"sh", "-c", R"(printf '%s|' "$@"; exit 42)", "-", "[1,2]", "", "--gpu", "--", "a b"});
  EXPECT_EQ(outcome.code, 42);
  EXPECT_EQ(outcome.out, "[1,2]||--gpu|--|a b|");
  EXPECT_THAT(outcome.err, HasSubstr("kernels are not executed"));
}

TEST(SimCommand, PassesOnSignalsBothWaysAndLeavesNoFiles) {
  const TempDir temporary;
  const auto script = [&](const char* text) {
    return run({"env", "TMPDIR=" + temporary.path().string(), AQLPROF_COMMAND, "sim", "--gpu", "gfx90a", "--",
                "sh", "-c", text});
  };
  EXPECT_EQ(script("kill -KILL $$").code, 128 + SIGKILL);
  EXPECT_EQ(script("trap 'exit 9' TERM; kill -TERM $PPID; for i in $(seq 200); do sleep 0.05; done").code, 9);
  EXPECT_THAT(script(R"(ls "$TMPDIR")").out, HasSubstr("aqlprof-sim-"));
  EXPECT_TRUE(is_empty(temporary.path()));
}

TEST(SimCommand, RocminfoListsTheGpus) {
  if (run({"sh", "-c", "command -v rocminfo"}).code != 0) GTEST_SKIP() << "rocminfo is not installed";
  // rocminfo does not free what it allocates.
  const Outcome outcome = simulate("gfx90a,gfx1030", {"env", "LSAN_OPTIONS=detect_leaks=0", "rocminfo"});
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("Name: +gfx90a "), ContainsRegex("Compute Unit: +104 "),
                                 HasSubstr("gfx1030 (simulated)")));
}

TEST(SimCommand, SaysSoExactlyWhenTheRuntimeDropsAGpu) {
  for (const char* gpu : {"gfx90a", "gfx942", "gfx950"}) {
    const Outcome outcome = simulate(gpu, {COUNTERS_EXAMPLE});
    const bool said = outcome.err.find(std::string("does not know ") + gpu) != std::string::npos;
    EXPECT_EQ(said, outcome.err.find("sees no such GPU") != std::string::npos) << outcome.err;
  }
}

TEST(SimCommand, CopiesBetweenHostAndDevice) {
  for (const char* gpu : {"gfx90a", "gfx942"}) {
    // ROCR leaks what its first copy makes.
    const Outcome outcome = simulate(gpu, {"env", "LSAN_OPTIONS=detect_leaks=0", COPY});
    if (outcome.err.find("does not know") != std::string::npos) continue;
    EXPECT_EQ(outcome.out, "copied\n") << gpu << outcome.err;
  }
}

TEST(SimCommand, WarnsOfMoreQueuesThanTheChipHas) {
  EXPECT_THAT(simulate("gfx1030", {MISBEHAVE, "nine-queues"}).err,
              HasSubstr("more than the 8 hardware queues"));
  EXPECT_THAT(simulate("gfx90a", {MISBEHAVE, "nine-queues"}).err, Not(HasSubstr("hardware queues")));
}

TEST(SimChecks, TwoProfilesAtOnceFailTheRun) {
  EXPECT_EQ(simulate("gfx90a", {MISBEHAVE, "profiles-in-turn"}).code, 0);
  expect_failed_check(simulate("gfx90a", {MISBEHAVE, "profiles-at-once"}), "two profiles at once");
}

TEST(SimChecks, CommandsMustBeExecutableWhereTheRuntimeHasTheFlag) {
  const Outcome outcome = simulate("gfx90a", {MISBEHAVE, "plain-command-memory"});
  if (simulate("gfx90a", {MISBEHAVE, "has-executable-flag"}).out == "yes\n") {
    expect_failed_check(outcome, "executable");
  } else {
    EXPECT_EQ(outcome.code, 0) << outcome.err;
  }
}

TEST(SimChecks, BrokenAqlPacketsFailTheRun) {
  expect_failed_check(simulate("gfx90a", {MISBEHAVE, "heap-kernel"}), "is not mapped for this GPU");
  expect_failed_check(simulate("gfx90a,gfx906", {MISBEHAVE, "other-gpus-kernel"}),
                      "GPU 1 (gfx906): a dispatch's kernel");
  expect_failed_check(simulate("gfx90a", {MISBEHAVE, "huge-workgroup"}), "workgroups of 2048 x 1 x 1");
}

TEST(SimChecks, AFailureInAChildFailsTheRun) {
  expect_failed_check(simulate("gfx90a", {"sh", "-c", R"("$0" unknown-packet; exit 0)", MISBEHAVE}),
                      "unknown AQL packet");
}

TEST(SimChecks, VramIsOutOfTheCpusReachByDefault) {
  EXPECT_EQ(simulate("gfx90a",
                     {"env", "ASAN_OPTIONS=handle_segv=0:verify_asan_link_order=0", MISBEHAVE, "touch-vram"})
                .code,
            128 + SIGSEGV);
  EXPECT_EQ(simulate(CHIP_DIR "/open.json", {MISBEHAVE, "touch-vram"}).code, 0);
}

TEST(Examples, CountersAddUpToTheWavesLaunched) {
  const Outcome outcome = simulate("gfx90a", {COUNTERS_EXAMPLE});
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              AllOf(ContainsRegex("XCC 0, engine 7: +500\n"), Not(HasSubstr("engine 8")),
                    HasSubstr("Counted 4000 waves of 4000"), HasSubstr("numbers are simulated")));
}

TEST(Examples, CountersAreZeroOnRdnaAtPowerLevelAuto) {
  const Outcome outcome = simulate(CHIP_DIR "/open.json", {COUNTERS_EXAMPLE});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("Counted 0 waves of 8000"));
}

TEST(Examples, TheTraceDecodes) {
  const TempDir folder;
  const std::string file = folder.path() / "spin.att";
  EXPECT_THAT(simulate("gfx90a", {TRACE_EXAMPLE, file}).out, HasSubstr("trace is simulated"));
  const Outcome decoded = run_aqlprof({"decode", file});
  EXPECT_EQ(decoded.code, 0) << decoded.err;
  EXPECT_THAT(decoded.out, ContainsRegex("[Ww]aves:? +500"));
}

}  // namespace
}  // namespace aqlprof::test
