// How `aqlprof run` ends: before the program starts, with the program, or for a fault of its own.
#include <csignal>

#include "profiler/run/fixture.h"

namespace aqlprof::test {
namespace {

using Refusals = CommandTest;

TEST_F(Refusals, NameTheCauseBeforeTheProgramStartsOrAnyResultIsTouched) {
  folder.write("groups.yaml", "jobs:\n- pmc_groups: [[TCC_HIT, TCC_MISS, TCC_REQ, TCC_READ, TCC_WRITE]]\n");
  folder.write("typo.txt", "pmc: SQ_WAVES\npmc: SQ_WAVE\n");
  const std::pair<const char*, const char*> cases[] = {
      {"--pmc SQ_WAVE", "did you mean SQ_WAVES"},
      {"-i typo.txt", "typo.txt:2: pmc: unknown counter"},
      {"-i missing.txt", "cannot read missing.txt: No such file"},
      {"-E missing.yaml", "missing.yaml"},
      {"-i groups.yaml", "groups.yaml:2: pmc_groups: this group needs 2 passes"},
      {"--pmc SQ_WAVES:device=1", "there is no GPU 1"},
      {"--pmc SQ_WAVES --pass 2", "the plan has only 1 pass"},
      {"--pass 0", "--pass: "},
      {"--pmc", "--pmc needs a value"},
      {"--attach 1", "--pid: not supported"},
      {"--check-races", "requires --execute"},
      {"--pcm SQ_WAVES", R"(The flag "--pcm" is not supported; did you mean --pmc)"},
      {"--stats app", "the program goes after --"},
      {"--preload ./missing.so", "--preload: cannot read ./missing.so"},
      {"--att --att-buffer-size 4K", "too small"},
      {"--att --att-shader-engine-mask 0x100", "selects no engine"},
      {"--att --att-target-cu 15", "its compute units are 0 to 13"},
      {"--att --att-simd-select 0", "selects no SIMD"},
      {"--att --att-perfcounters TCC_HIT --att-perfcounter-ctrl 1", "only raw SQ counters"},
  };
  for (const auto& [flags, cause] : cases) {
    const Outcome outcome = profile(std::string(flags) + " -- touch started");
    EXPECT_NE(outcome.code, 0) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(exists("started") || exists("out")) << flags;
  }
  EXPECT_THAT(profile("--att --att-activity 8 -- true", "gfx1030").err, HasSubstr("only gfx9"));
  EXPECT_THAT(profile("--att --att-simd-select 5 -- true", "gfx1030").err, HasSubstr("one SIMD, 0 to 3"));
  EXPECT_THAT(profile("--pmc SQ_WAVES app").err, HasSubstr("end the command with -- PROGRAM"));
}

TEST_F(Refusals, ANameThatIsTooLongForTheFileSystem) {
  const std::string command = "aqlprof run --sim gfx90a --pmc SQ_WAVES -d out -o ";
  EXPECT_THAT(shell(command + std::string(240, 'n') + " -- touch started").err, HasSubstr("is too long"));
  EXPECT_FALSE(exists("started") || exists("out"));
  succeeds(shell(command + std::string(232, 'n') + " -- app launch"));
}

TEST_F(Refusals, AnUnknownSubcommandGetsTheNearest) {
  for (const auto& [typed, meant] : {std::pair{"rnu", "run"}, {"reprot", "report"}, {"LIST", "list"}}) {
    const Outcome outcome = run_aqlprof({typed, "--pmc"});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(std::string(typed) + "\"; did you mean " + meant));
  }
}

TEST_F(Refusals, EverySubcommandNamesAnUnknownFlag) {
  for (const char* command : {"run", "report", "analyze", "diff", "monitor", "list", "plan", "packets",
                              "decode", "gpus", "selftest", "exec", "sim"}) {
    const Outcome outcome = run_aqlprof({command, "--hlep"});
    EXPECT_EQ(outcome.code, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(R"("--hlep" is not supported; did you mean --help)")) << command;
  }
}

TEST_F(Refusals, AChipThatTheRuntimeLacks) {
  if (shell("aqlprof sim --gpu gfx950 -- app launch").err.find("does not know") == std::string::npos) {
    GTEST_SKIP() << "this ROCR knows gfx950";
  }
  const Outcome outcome = profile("-- touch started", "gfx950");
  EXPECT_EQ(outcome.code, 77);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("does not know gfx950"), HasSubstr("LD_LIBRARY_PATH")));
  EXPECT_FALSE(exists("started") || exists("out"));
}

TEST_F(Refusals, AFolderThatCannotBeMade) {
  folder.write("out", "a file");
  const Outcome outcome = profile("-- touch started");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("Not a directory"));
  EXPECT_FALSE(exists("started"));
}

TEST_F(Refusals, AProgramThatCannotStartEndsAsInAShell) {
  folder.write("text", "");
  EXPECT_EQ(profile("-- ./missing").code, 127);
  EXPECT_EQ(profile("-- ./text").code, 126);
  EXPECT_THAT(shell("chmod +x text; " + profiling("-- text")).err, HasSubstr("write ./text"));
  EXPECT_FALSE(exists("out"));
}

using Endings = CommandTest;

TEST_F(Endings, ArgumentsAndOutputPassThrough) {
  const Outcome outcome = profile(
      R"(--pmc SQ_WAVES -- sh -c 'app streams 1; printf "<%s>" "$@"; echo own >&2' sh '[1,2]' '' -- -d 'a b' --help)");
  EXPECT_THAT(succeeds(outcome), HasSubstr("\nown\n"));
  EXPECT_EQ(outcome.out, "<[1,2]><><--><-d><a b><--help>");
}

TEST_F(Endings, ClosedStreamsAreNoObstacle) {
  succeeds(profile(kTwoPasses + " -- app streams 1 <&- >&-"));
  EXPECT_EQ(exact_waves(rows()), 2);
}

TEST_F(Endings, NorIsAClosedErrorStreamOrPipe) {
  succeeds(profile("--pmc SQ_WAVES -- sh -c 'app launch 2; test ! -e /proc/$$/fd/2' 2>&-"));
  EXPECT_EQ(exact_waves(rows()), 2);
  // The pipe has lost its reader before the command starts. The program still dies of it, as it would alone.
  const std::string program = " -- sh -c 'app launch 4 >/dev/null; (echo >&2); echo $? >code'";
  succeeds(shell("mkfifo p; exec 3<>p 4>p 3<&-; " + profiling(kTwoPasses + program) + " 2>&4"));
  EXPECT_EQ(exact_waves(rows()), 4);
  EXPECT_EQ(text_of("code"), std::to_string(128 + SIGPIPE) + "\n");
}

TEST_F(Endings, AChildThatStillRunsIsNamedNowAndInTheReport) {
  const std::string warning = "the program ended with 1 process of its own still running: ";
  const Outcome outcome = profile("-- sh -c 'sleep 300 >/dev/null 2>&1 & echo $! >child; app launch'");
  shell("kill $(cat child)");
  EXPECT_THAT(succeeds(outcome),
              HasSubstr(warning + std::to_string(std::stoi(text_of("child"))) + " (sleep)"));
  EXPECT_THAT(shell("aqlprof report out").out, HasSubstr(warning));

  // An orphan that has ended is gone at once, as under init.
  const std::string waits =
      "-- sh -c '(true & echo $! >child); while kill -0 $(cat child); do :; done; app launch'";
  EXPECT_THAT(succeeds(profile(waits)), Not(HasSubstr("still running")));
}

TEST_F(Endings, FinishedDispatchesSurviveEveryEnding) {
  for (const auto& [how, code] : {std::pair{"0", 7}, {"1", 7}, {"2", 128 + SIGABRT}, {"3", 128 + SIGKILL}}) {
    const Outcome outcome = profile(std::string("--pmc SQ_WAVES -- app end ") + how + " 5");
    EXPECT_EQ(outcome.code, code);
    EXPECT_THAT(outcome.err, HasSubstr(code == 7 ? "exited with code 7" : "was ended by signal"));
    EXPECT_EQ(exact_waves(rows()), 5) << how;
    remove_all(folder.path() / "out");
  }
}

TEST_F(Endings, RecordsSurviveWhenTheCommandItselfIsKilled) {
  const Outcome outcome = profile("--pmc SQ_WAVES -- sh -c 'app launch 4; kill -KILL $PPID'");
  EXPECT_EQ(outcome.code, 128 + SIGKILL);
  succeeds(shell("rm -r tmp/aqlprof-sim-*; aqlprof report out -f csv"));
  EXPECT_EQ(exact_waves(rows("out/report_counter_collection.csv")), 4);
}

TEST_F(Endings, ASignalToTheCommandReachesTheProgram) {
  const Outcome outcome = profile("--pmc SQ_WAVES -- sh -c 'app launch; kill -TERM $PPID; exec sleep 300'");
  EXPECT_EQ(outcome.code, 128 + SIGTERM);
  EXPECT_EQ(exact_waves(rows()), 3);
}

TEST_F(Endings, AFailureOrARequestToStopEndsTheReplay) {
  const char* polite = R"(sh -c 'trap "exit 0" TERM; app launch; kill $PPID; while sleep 0.1; do :; done')";
  for (const auto& [program, code] : {std::pair{"app end 0", 7}, {polite, 1}}) {
    const Outcome outcome = profile(kTwoPasses + " -- " + program);
    EXPECT_EQ(outcome.code, code);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("stopping after pass 1 of 2"), Not(HasSubstr("pass 2 of 2:"))));
    EXPECT_THAT(rows(), SizeIs(15));
  }
}

TEST_F(Endings, AToolThatNeverAttachedIsAFailure) {
  for (const char* program : {"true", "sh -c 'HSA_TOOLS_LIB= LD_PRELOAD=${LD_PRELOAD%:*} app launch'"}) {
    const Outcome outcome = profile(kTwoPasses + " -- " + program);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("never attached"), Not(HasSubstr("pass 2"))));
    EXPECT_EQ(outcome.out.empty(), program == std::string("true"));
    EXPECT_TRUE(is_empty(folder.path() / "out"));
  }
  EXPECT_EQ(profile("-- sh -c 'exit 5'").code, 5);
}

// A limit on the size of files makes writes fail as a full disk does, and needs no privilege.
TEST_F(Endings, RecordsThatDoNotFitAreAnError) {
  const Outcome outcome =
      profile(R"(--pmc SQ_WAVES TCC_HIT -- sh -c 'trap "" XFSZ; ulimit -f 64; exec app launch 500')");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("File too large"));
}

TEST_F(Endings, ResultsThatDoNotFitAreAnErrorAndNoShortFile) {
  const Outcome outcome =
      shell("ulimit -S -f 64; " +
            profiling("--pmc SQ_WAVES -- sh -c 'ulimit -S -f $(ulimit -H -f); app launch 1000'"));
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("File too large"), HasSubstr("the records stay in out/r_records")));
  EXPECT_EQ(shell("ls -A out").out, "r_records\n");
  succeeds(shell("aqlprof report out -f csv"));
  EXPECT_EQ(exact_waves(rows("out/report_counter_collection.csv")), 1000);
}

}  // namespace
}  // namespace aqlprof::test
