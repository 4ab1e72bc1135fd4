// The command and its surroundings: the GPUs, other profilers and launchers.
#include "profiler/run/fixture.h"

namespace aqlprof::test {
namespace {

using Gpus = CommandTest;

TEST_F(Gpus, AreShownWithTopologyAndSupport) {
  const Outcome outcome = shell("ROCR_VISIBLE_DEVICES=0,2 aqlprof gpus --sim gfx942,gfx1030,unsupported");
  succeeds(outcome);
  for (const char* part :
       {"GPU 0: gfx942", "XCCs: 8, shader engines: 32, arrays per engine: 1, compute units: 304",
        "GPU 1: gfx1030", "shader engines: 4, arrays per engine: 2, compute units: 80",
        "Hidden       by ROCR_VISIBLE_DEVICES\n\nGPU 2: gfx803", "not supported: "}) {
    EXPECT_EQ(occurrences(outcome.out, part), 1) << part << '\n' << outcome.out;
  }
  EXPECT_THAT(shell("aqlprof gpus --sim gfx90a --json").out,
              AllOf(HasSubstr(R"("cu_count": 104)"), HasSubstr(R"("simulated": true)")));
}

TEST_F(Gpus, AMachineWithoutOneSaysWhy) {
  if (std::filesystem::exists("/dev/kfd")) GTEST_SKIP() << "this machine has the driver";
  for (const char* line : {"aqlprof gpus", "aqlprof run -- true"}) {
    const Outcome outcome = shell(line);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("/dev/kfd is missing"), HasSubstr("--sim")));
  }
}

TEST_F(Gpus, OneThatIsUnsupportedOrLacksACounterCostsALine) {
  const std::string said =
      succeeds(profile("--pmc SQ_WAVES TCC_HIT -- app launch 1", "gfx90a,unsupported,gfx1030"));
  EXPECT_EQ(occurrences(said, "gfx803"), 1) << said;
  EXPECT_EQ(occurrences(said, "TCC_HIT is not available on GPU 2 (gfx1030)"), 1) << said;
  EXPECT_THAT(columns(rows(), {"Agent_Id", "Counter_Name"}),
              UnorderedElementsAre("Agent 1 SQ_WAVES", "Agent 1 TCC_HIT", "Agent 3 SQ_WAVES"));

  const Outcome alone = profile("--pmc SQ_WAVES -- app launch", "unsupported");
  EXPECT_EQ(alone.code, 1);
  EXPECT_THAT(alone.err, HasSubstr("GPU 0 (gfx803) is not supported"));
}

TEST_F(Gpus, HiddenOnesKeepTheirNumbers) {
  const std::string command = profiling("--pmc SQ_WAVES:device=1 -- app launch 2", "gfx90a,gfx1030");
  succeeds(shell("ROCR_VISIBLE_DEVICES=1 " + command));
  EXPECT_THAT(columns(rows(), {"Agent_Id"}), ElementsAre("Agent 2", "Agent 2"));
  EXPECT_EQ(exact_waves(rows(), 32), 2);
  EXPECT_THAT(shell("ROCR_VISIBLE_DEVICES=7 " + command).err, HasSubstr("hides every GPU"));
}

TEST_F(Gpus, AreProfiledAsWhatTheyAreUnderAFalseName) {
  succeeds(shell("HSA_OVERRIDE_GFX_VERSION=9.0.10 " + profiling("--pmc SQ_WAVES -- app launch 8", "gfx942")));
  EXPECT_EQ(exact_waves(rows()), 8);
  EXPECT_EQ(columns(rows("out/r_agent_info.csv"), {"Name", "Num_Xcc"}).at(1), "gfx942 8");
}

TEST_F(Gpus, ThoseOfASimulatorOutsideTheCommandAreMarkedToo) {
  const Outcome outcome =
      shell("aqlprof sim --gpu gfx90a -- aqlprof run -d out -o r --pmc SQ_WAVES -- app launch");
  EXPECT_THAT(succeeds(outcome), HasSubstr("3 dispatches on a simulated GPU"));
}

TEST_F(Gpus, TheirCountersAreListedWithoutAProgram) {
  const Outcome outcome = shell("aqlprof run --sim gfx1030 -L");
  succeeds(outcome);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("GL2C_HIT"), Not(HasSubstr("TCC_HIT"))));
}

TEST_F(Gpus, TheAutomaticPowerLevelOfRdnaGetsOneWarning) {
  folder.write("rdna.json", R"({"base": "gfx1030", "power_level": "auto"})");
  folder.write("cdna.json", R"({"base": "gfx90a", "power_level": "auto"})");
  const std::string remedy = "echo profile_standard | sudo tee /sys/class/drm/renderD129/";
  const std::string said = succeeds(
      profile("--pmc SQ_WAVES --att --att-buffer-size 1M -- app launch", "cdna.json,rdna.json,rdna.json"));
  EXPECT_EQ(occurrences(said, "power level"), 1) << said;
  EXPECT_THAT(said, AllOf(HasSubstr("GPU 1, 2 is `auto`"), HasSubstr(remedy)));
  EXPECT_THAT(shell("aqlprof gpus --sim cdna.json,rdna.json").out, HasSubstr(remedy));
  EXPECT_THAT(succeeds(profile("-- app launch", "rdna.json")), Not(HasSubstr("power level")));
}

TEST_F(Gpus, AnotherProfilerOnTheSameOneGetsAWarning) {
  // The second run starts, without the first one's tool, while the first is under way.
  const auto second_with = [&](const std::string& visible, const std::string& flags) {
    folder.write("second",
                 "app launch && unset HSA_TOOLS_LIB && LD_PRELOAD=${LD_PRELOAD%:*} ROCR_VISIBLE_DEVICES=" +
                     visible + " aqlprof run " + flags + " --pmc SQ_WAVES -- app launch");
    return succeeds(
        shell("ROCR_VISIBLE_DEVICES=1 " + profiling("--pmc SQ_WAVES -- sh second", "gfx90a,gfx90a")));
  };
  EXPECT_EQ(occurrences(second_with("0,1", ""), "another aqlprof is profiling GPU 1."), 1);
  EXPECT_THAT(second_with("0", ""), Not(HasSubstr("another aqlprof")));
  EXPECT_THAT(second_with("0,1", "--sim gfx90a,gfx90a"), Not(HasSubstr("another aqlprof")));
}

TEST_F(Gpus, LookTheSameFromOutsideAndInsideTheSimulator) {
  const std::string gpus = "gfx90a,gfx942,gfx1100-harvested";
  const std::string outside = shell("aqlprof gpus --json --sim " + gpus).out;
  EXPECT_THAT(outside, AllOf(HasSubstr(R"("family_id": 141)"), HasSubstr(R"("family_id": 145)"),
                             HasSubstr("cu_masks")));
  EXPECT_EQ(shell("aqlprof sim --gpu " + gpus + " -- aqlprof gpus --json").out, outside);
}

using Exec = CommandTest;

TEST_F(Exec, OurLibraryWinsOverAnRpathAndAnAbsolutePath) {
  EXPECT_EQ(shell("'" OTHER_PROFILER "' libhsa-amd-aqlprofile64.so").out, "another\n");
  for (const std::string name :
       {"libhsa-amd-aqlprofile64.so", "libhsa-amd-aqlprofile64.so.1", OTHER_LIBRARY}) {
    const Outcome outcome = shell("aqlprof exec -- env '" OTHER_PROFILER "' '" + name + "'");
    EXPECT_THAT(succeeds(outcome), HasSubstr("our library was loaded"));
    EXPECT_EQ(outcome.out, "ours\n");
  }
}

TEST_F(Exec, SaysWhenNothingLoadedTheLibraryAndEndsAsTheProgramDid) {
  const Outcome outcome = shell("aqlprof exec --sim gfx90a -- sh -c 'echo $AQLPROF_SIM; exit 5'");
  EXPECT_EQ(outcome.code, 5);
  EXPECT_EQ(outcome.out, "gfx90a\n");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("was not loaded"), HasSubstr("rocprofiler-sdk")));
}

using Passes = CommandTest;

TEST_F(Passes, RunOneAtATimeUnderOneNameAndMerge) {
  const Outcome second = profile(kTwoPasses + " --pass 2 -- app launch");
  EXPECT_THAT(succeeds(second), HasSubstr("pass 2 of 2"));
  EXPECT_EQ(occurrences(second.out, "peak"), 1);
  EXPECT_THAT(counted(), ElementsAre("1 TCC_WRITE", "2 TCC_WRITE", "3 TCC_WRITE"));
  succeeds(profile(kTwoPasses + " --pass 1 -- app launch"));
  EXPECT_THAT(rows(), SizeIs(18));
}

using Slurm = CommandTest;

TEST_F(Slurm, AStepIsARankButABatchScriptIsNot) {
  const std::string step = "SLURM_PROCID=3 SLURM_NTASKS=4 SLURM_STEP_ID=0 ENVIRONMENT=BATCH ";
  succeeds(shell(step + profiling("--pmc SQ_WAVES -- app launch")));
  EXPECT_EQ(exact_waves(rows("out/r_rank3_counter_collection.csv")), 3);

  const Outcome refused = shell(step + profiling(kTwoPasses + " -- app launch"));
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("SLURM_PROCID"), HasSubstr("--pass 1 to --pass 2")));
  EXPECT_THAT(refused.out, IsEmpty());

  succeeds(
      shell("SLURM_PROCID=0 SLURM_NTASKS=4 ENVIRONMENT=BATCH " + profiling(kTwoPasses + " -- app launch")));
  EXPECT_THAT(rows(), SizeIs(18));
}

TEST_F(Slurm, OnlyTheChosenRanksAreProfiled) {
  const std::string flags = "--profile-mpi-ranks 0,2-3 --mpi-world-rank-variable MINE -- app launch";
  EXPECT_EQ(occurrences(shell("for i in 1 2; do MINE=$i " + profiling(flags) + "; done").out, "peak"), 2);
  EXPECT_TRUE(exists("out/r_rank2_kernel_trace.csv"));
  EXPECT_FALSE(exists("out/r_rank1_records"));
}

class OpenMpi : public CommandTest {
 protected:
  void SetUp() override {
    if (shell("mpirun --version").out.find("Open MPI") == std::string::npos) GTEST_SKIP() << "no Open MPI";
  }

  // mpirun may end ranks before they have cleaned up.
  void TearDown() override {}

  // The variable keeps it from looking for ssh.
  const std::string mpirun = "OMPI_MCA_plm_rsh_agent=false mpirun --allow-run-as-root --oversubscribe -n 2 ";
  const std::string program = " -- sh -c 'exec app launch $((2 + OMPI_COMM_WORLD_RANK))'";
};

TEST_F(OpenMpi, EachRankHasItsOwnFiles) {
  succeeds(shell(mpirun + profiling("--pmc SQ_WAVES" + program)));
  EXPECT_EQ(exact_waves(rows("out/r_rank0_counter_collection.csv")), 2);
  EXPECT_EQ(exact_waves(rows("out/r_rank1_counter_collection.csv")), 3);
}

TEST_F(OpenMpi, ReplayIsRefusedAndOneJobForEachPassMerges) {
  const Outcome refused = shell(mpirun + profiling(kTwoPasses + program));
  EXPECT_NE(refused.code, 0);
  EXPECT_THAT(refused.err, HasSubstr("--pass 1 to --pass 2"));
  EXPECT_FALSE(exists("out"));

  const std::string job =
      mpirun + "aqlprof run --sim gfx90a -d out " + kTwoPasses + " --pass $pass" + program;
  succeeds(shell("for pass in 1 2; do " + job + " || exit; done"));
  const Outcome report = shell("aqlprof report out -f csv");
  succeeds(report);
  EXPECT_THAT(report.out, AllOf(HasSubstr("5 dispatches"), Not(HasSubstr("match"))));
  EXPECT_THAT(rows("out/report_counter_collection.csv"), SizeIs(30));
  EXPECT_EQ(exact_waves(rows("out/report_counter_collection.csv")), 5);
}

TEST_F(OpenMpi, TheWholeJobMayBeTheProgramAndBeReplayed) {
  const std::string job = "env " + mpirun + "sh -c 'exec app launch 2'";
  succeeds(profile(kTwoPasses + " -- " + job));
  EXPECT_THAT(rows(), SizeIs(24));
  EXPECT_EQ(exact_waves(rows()), 4);
}

}  // namespace
}  // namespace aqlprof::test
