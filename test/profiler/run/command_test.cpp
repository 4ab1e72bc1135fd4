// What `aqlprof run` collects, on simulated GPUs under the real runtime.
#include "profiler/run/fixture.h"

namespace aqlprof::test {
namespace {

using Counters = CommandTest;

TEST_F(Counters, AnHsaProgramHasExactWavesOnEveryRow) {
  for (const auto& [gpu, wave_size] : {std::pair{"gfx90a", 64}, {"gfx1030", 32}}) {
    const std::string said = succeeds(profile("--pmc SQ_WAVES FETCH_SIZE -- app threads 100 3", gpu));
    EXPECT_THAT(rows(), SizeIs(600));
    EXPECT_EQ(exact_waves(rows(), wave_size), 300);
    EXPECT_THAT(said, HasSubstr("300 dispatches on a simulated GPU"));
    EXPECT_THAT(said, Not(HasSubstr("pass 1")));
    EXPECT_THAT(rows("out/r_agent_info.csv").at(1).at("Product_Name"), HasSubstr("simulated"));
  }
}

TEST_F(Counters, FiveEventsOnFourCountersGiveTwoPassesAndOneTable) {
  const Outcome outcome = profile("--pmc TCC_HIT TCC_MISS TCC_REQ TCC_READ TCC_WRITE -- app launch 2");
  EXPECT_THAT(succeeds(outcome), AllOf(HasSubstr("pass 1 of 2"), HasSubstr("pass 2 of 2")));
  EXPECT_EQ(occurrences(outcome.out, "peak"), 2);
  EXPECT_EQ(occurrences(outcome.err, "Occupancy"), 1);
  EXPECT_THAT(counted(), ElementsAre("1 TCC_HIT", "1 TCC_MISS", "1 TCC_REQ", "1 TCC_READ", "1 TCC_WRITE",
                                     "2 TCC_HIT", "2 TCC_MISS", "2 TCC_REQ", "2 TCC_READ", "2 TCC_WRITE"));

  // The simulator's counts depend on the event and the launch alone.
  const std::vector<CsvRow> merged = rows();
  for (const size_t index : {0, 4}) {
    succeeds(profile("--pmc " + merged.at(index).at("Counter_Name") + " -- app launch 2"));
    EXPECT_THAT(columns(rows(), {"Counter_Value"}),
                ElementsAre(merged.at(index).at("Counter_Value"), merged.at(index + 5).at("Counter_Value")));
  }
}

TEST_F(Counters, QueuesThatWaitForEachOtherAndChildrenAreMatchedAcrossPasses) {
  for (const auto& [mode, dispatches] : {std::pair{"streams 20", 40}, {"children", 3}}) {
    EXPECT_THAT(succeeds(profile(kTwoPasses + " -- bin/app " + mode)), Not(HasSubstr("match")));
    EXPECT_THAT(rows(), SizeIs(6 * dispatches));
    EXPECT_EQ(exact_waves(rows()), dispatches);
  }
}

TEST_F(Counters, DispatchesThatDifferBetweenPassesAreReported) {
  const std::string program = " -- sh -c 'mkdir once 2>/dev/null && exec app launch 3; app launch 2'";
  EXPECT_THAT(succeeds(profile(kTwoPasses + program)), HasSubstr("1 dispatch does not match between passes"));
}

TEST_F(Counters, EveryPassGetsTheSameInput) {
  const std::string command = profiling(kTwoPasses + " -- sh -c 'read n; echo got $n; app launch $n'");
  folder.write("two", "2\n3\n");
  for (const std::string& line : {"cat two | { " + command + "; cat; }", "{ " + command + "; cat; } < two"}) {
    const Outcome outcome = shell(line);
    EXPECT_EQ(occurrences(outcome.out, "got 2\n"), 2) << outcome.err;
    EXPECT_THAT(outcome.out, ::testing::EndsWith("\n3\n"));
  }
}

TEST_F(Counters, InstancesFormulasAndOwnDefinitionsAreNames) {
  folder.write("own.yaml", R"(rocprofiler-sdk:
  counters:
  - name: HALF
    definitions:
    - architectures: [gfx90a]
      expression: 0.5 * reduce(SQ_WAVES, sum)
)");
  succeeds(
      profile("-E own.yaml --pmc half,sq_waves --pmc 'TCC_HIT[3]' 'reduce(SQ_WAVES, max)' -- app launch 1"));
  const Lines values = columns(rows(), {"Counter_Name", "Counter_Value"});
  EXPECT_THAT(values,
              ElementsAre("HALF 5.00000000e-01", "SQ_WAVES 1.000000", ::testing::StartsWith("TCC_HIT[3] "),
                          ::testing::EndsWith("max) 1.000000")));
}

using Filters = CommandTest;

TEST_F(Filters, ChooseKernelsAndLaunches) {
  const std::pair<const char*, Lines> cases[] = {
      {"--kernel-include-regex ^sec", {"2", "4", "6"}},
      {"--kernel-include-regex 'first|second' --kernel-exclude-regex cond", {"1", "3", "5"}},
      {"--kernel-iteration-range 2", {"3", "4"}},
      {"--kernel-include-regex first --kernel-iteration-range '[1,[3-8]]'", {"1", "5"}},
  };
  for (const auto& [filter, dispatches] : cases) {
    succeeds(profile(std::string("--pmc SQ_WAVES --kernel-trace ") + filter + " -- app launch 6"));
    EXPECT_EQ(columns(rows(), {"Dispatch_Id"}), dispatches) << filter;
    EXPECT_THAT(rows("out/r_kernel_trace.csv"), SizeIs(6));
  }
}

TEST_F(Filters, OneThatMatchesNothingSaysSoAndLeavesNoOlderCounters) {
  succeeds(profile("--pmc SQ_WAVES -- app launch"));
  EXPECT_THAT(succeeds(profile("--pmc SQ_WAVES --kernel-include-regex third -- app launch")),
              AllOf(HasSubstr("matches no kernel dispatch"), HasSubstr("third")));
  EXPECT_FALSE(exists("out/r_counter_collection.csv"));

  EXPECT_THAT(succeeds(profile("--pmc SQ_WAVES:device=1 -- app streams 1", "gfx90a,gfx90a")),
              HasSubstr("the GPU filter matches no kernel dispatch"));
  EXPECT_THAT(succeeds(profile("--att --att-gpu-index 1 -- app streams 1", "gfx90a,gfx90a")),
              HasSubstr("no thread trace was saved"));
}

using InputFiles = CommandTest;

TEST_F(InputFiles, RocprofsTextCountsDispatchesFromZero) {
  folder.write("in.txt",
               "\xEF\xBB\xBF# old\r\npmc : SQ_WAVES\tTCC_HIT[3]\r\n\r\npmc: GRBM_COUNT\r\n"
               "range: 1:4\r\ngpu: 0\r\nkernel: sec\r\n");
  EXPECT_THAT(succeeds(profile("-i in.txt -- app launch 8")), Not(HasSubstr("pass 1")));
  EXPECT_THAT(counted(), ElementsAre("2 SQ_WAVES", "2 TCC_HIT[3]", "2 GRBM_COUNT", "4 SQ_WAVES",
                                     "4 TCC_HIT[3]", "4 GRBM_COUNT"));
}

TEST_F(InputFiles, EachLineAlsoHasRocprofv3sFolder) {
  folder.write("in.txt",
               "pmc: SQ_LEVEL_WAVES SQ_ACCUM_PREV_HIRES\npmc: sq_ifetch_level SQ_ACCUM_PREV_HIRES\n");
  succeeds(profile("-i in.txt -- app launch 1"));
  const auto second = rows("out/pmc_2/r_counter_collection.csv");
  EXPECT_THAT(columns(second, {"Counter_Name"}), ElementsAre("SQ_IFETCH_LEVEL", "SQ_ACCUM_PREV_HIRES"));
  EXPECT_EQ(second.at(1).at("Counter_Value"), rows().at(3).at("Counter_Value"));
  EXPECT_TRUE(exists("out/pmc_1/r_agent_info.csv"));

  folder.write("in.yaml", "jobs:\n- pmc: [SQ_WAVES]\n");
  succeeds(profile("-i in.yaml -- app launch 1"));
  EXPECT_EQ(exact_waves(rows("out/pass_1/r_counter_collection.csv")), 1);
  EXPECT_FALSE(exists("out/pmc_2/r_counter_collection.csv"));
}

TEST_F(InputFiles, JobsWithOtherFiltersAreOtherPassesOfOneTable) {
  folder.write("in.yaml", R"(jobs:
  - pmc: [SQ_WAVES]
    kernel_include_regex: first
  - pmc: GRBM_COUNT
    kernel_iteration_range: 2
)");
  EXPECT_THAT(succeeds(profile("-i in.yaml -- app launch 4")),
              AllOf(HasSubstr("pass 2 of 2"), Not(HasSubstr("match"))));
  EXPECT_THAT(counted(), ElementsAre("1 SQ_WAVES", "3 SQ_WAVES", "3 GRBM_COUNT", "4 GRBM_COUNT"));
}

TEST_F(InputFiles, JobsMayNameTheirOwnOutputsAndGroups) {
  folder.write("in.json", R"({"jobs": [
    {"pmc": ["SQ_WAVES"], "output_file": "one", "output_format": ["csv", "json"]},
    {"pmc_groups": [["SQ_WAVES"], ["GRBM_COUNT"]], "pmc_group_interval": 2, "output_file": "r"}]})");
  succeeds(shell("aqlprof run --sim gfx90a -d out -i in.json -- app launch 5"));
  EXPECT_EQ(exact_waves(rows("out/one_counter_collection.csv")), 5);
  EXPECT_TRUE(exists("out/one_results.json"));
  EXPECT_THAT(counted(),
              ElementsAre("1 SQ_WAVES", "2 SQ_WAVES", "3 GRBM_COUNT", "4 GRBM_COUNT", "5 SQ_WAVES"));
}

TEST_F(InputFiles, EveryGroupTakesItsTurnAndOneWithoutARowIsNamed) {
  folder.write(
      "in.yaml",
      "jobs:\n- pmc_groups:\n  - [SQ_WAVES]\n  - [CU_NUM]\n  - [GRBM_COUNT]\n  - [SQ_ACCUM_PREV_HIRES]\n");
  EXPECT_THAT(succeeds(profile("-i in.yaml -- app launch 5")),
              HasSubstr("in.yaml:6: pmc_groups: SQ_ACCUM_PREV_HIRES gives no row"));
  EXPECT_THAT(counted(), ::testing::IsSupersetOf({"1 SQ_WAVES", "2 CU_NUM", "3 GRBM_COUNT", "5 SQ_WAVES"}));
  EXPECT_THAT(counted(),
              AllOf(Not(::testing::Contains("2 GRBM_COUNT")), Not(::testing::Contains("4 SQ_WAVES"))));
}

TEST_F(InputFiles, ANameThatNoGpuHasCostsAWarningWhileOthersAreLeft) {
  folder.write("in.txt", "pmc: SQ_WAVES\npmc: GL2C_HIT GRBM_COUNT\n");
  EXPECT_THAT(succeeds(profile("-i in.txt -- app launch 1")), HasSubstr("not collected: in.txt:2: pmc: "));
  EXPECT_THAT(counted(), UnorderedElementsAre("1 SQ_WAVES", "1 GRBM_COUNT"));
}

TEST_F(InputFiles, TheOtherProfilersFlagsRunWithANotice) {
  const std::string said =
      succeeds(profile("--pmc SQ_WAVES --sys-trace --ompt-trace parallel task --basenames on --timestamp on "
                       "-t /tmp -f otf2 -- app names"));
  EXPECT_THAT(said, AllOf(HasSubstr("--ompt-trace: not supported, and left out"),
                          HasSubstr("csv is written in its place")));
  EXPECT_EQ(rows().at(2).at("Kernel_Name"), "scale");
  EXPECT_THAT(rows("out/r_kernel_trace.csv"), SizeIs(5));
}

using Output = CommandTest;

TEST_F(Output, FlagsChooseTheFilesAndTheFormOfNames) {
  const std::string said =
      succeeds(profile("--pmc SQ_WAVES --kernel-trace --stats -S -f csv json pftrace -- app names"));
  EXPECT_THAT(said, HasSubstr("Summary of kernel dispatches"));
  EXPECT_THAT(columns(rows(), {"Kernel_Name"}),
              ElementsAre("first", "second", "void la::scale<float, 4>(float*, int)",
                          HasSubstr(R"(=odd, "name" <b>)"), "heavy"));
  EXPECT_THAT(rows("out/r_kernel_stats.csv"), SizeIs(5));
  EXPECT_THAT(text_of("out/r_results.json"), HasSubstr("SQ_WAVES"));
  EXPECT_THAT(text_of("out/r_timeline.json"), HasSubstr("traceEvents"));

  succeeds(profile("-T -A type-relative -- app names"));
  EXPECT_EQ(columns(rows("out/r_kernel_trace.csv"), {"Agent_Id", "Kernel_Name"}).at(2), "GPU 0 scale");
  succeeds(profile("-M -- app names"));
  EXPECT_THAT(rows("out/r_kernel_trace.csv").at(2).at("Kernel_Name"), HasSubstr("_ZN2la5scaleIfLi4EEEvPT_i"));
}

TEST_F(Output, GoesUnderTheHostsNameAndFollowsAProgramThatChangesFolder) {
  succeeds(
      shell("aqlprof run --sim gfx90a --pmc SQ_WAVES -- sh -c 'cd / && app launch' && "
            "cp \"$(uname -n)\"/[0-9]*_counter_collection.csv found.csv"));
  EXPECT_EQ(exact_waves(rows("found.csv")), 3);
}

using Traces = CommandTest;

TEST_F(Traces, TheFirstLaunchOfEachKernelIsSavedWithItsCode) {
  for (const std::string gpu : {"gfx90a", "gfx1030"}) {
    const std::string flags = "--att --att-shader-engine-mask 0x3 --att-buffer-size 2M";
    EXPECT_THAT(succeeds(profile(flags + " -- app launch 4", gpu)), HasSubstr("saved 4 thread traces"));
    EXPECT_EQ(shell("cd out && echo *.att").out,
              "r_1_shader_engine_0_1.att r_1_shader_engine_0_2.att r_1_shader_engine_1_1.att "
              "r_1_shader_engine_1_2.att\n");
    EXPECT_EQ(text_of("out/r_" + gpu + "_code_object_id_1.out").substr(1, 3), "ELF");
    succeeds(shell("aqlprof decode out/r_1_shader_engine_0_1.att && aqlprof report out && rm -r out"));
  }
}

TEST_F(Traces, OfExecutedKernelsAreDecodedAndReplaceTheEarlierRuns) {
  const std::string flags = "--execute --att --att-target-cu 0 --att-buffer-size 4M ";
  const std::string said = succeeds(profile(flags + "-- app launch 2"));
  EXPECT_THAT(said, AllOf(HasSubstr("Hottest instructions, in simulated cycles"), Not(HasSubstr("lost"))));
  EXPECT_THAT(text_of("out/stats_ui_output_agent_1_dispatch_2.csv"), HasSubstr("\"s_endpgm\","));
  succeeds(shell("aqlprof report out"));
  EXPECT_THAT(text_of("out/report.html"),
              testing::ContainsRegex(R"(\[[0-9]+,"s_endpgm",[a-z0-9]+,[a-z0-9]+,[1-9])"));
  succeeds(profile(flags + "-- app launch 1"));
  EXPECT_EQ(shell("cd out && echo *ui_output* */filenames.json").out,
            "stats_ui_output_agent_1_dispatch_1.csv ui_output_agent_1_dispatch_1 "
            "ui_output_agent_1_dispatch_1/filenames.json\n");
}

TEST_F(Traces, TakeAPassOfTheirOwnAndMayHoldCounters) {
  const std::string said =
      succeeds(profile("--pmc SQ_WAVES --att --att-buffer-size 1M --att-activity 8 -- app launch 2"));
  EXPECT_THAT(said, AllOf(HasSubstr("pass 2 of 2: thread trace"), HasSubstr("saved 2 thread traces")));
  EXPECT_EQ(exact_waves(rows()), 2);
}

TEST_F(Traces, AreOfAnActiveUnitOrSayThatTheyAreEmpty) {
  folder.write("hole.json",
               R"({"base": "gfx90a", "engines": 2, "cus_per_array": 14, "cu_masks": ["0x3ffd", "0x1fff"]})");
  const std::string flags = "--att --att-buffer-size 4M ";
  EXPECT_THAT(succeeds(profile(flags + "-- app launch 1", "hole.json")), Not(HasSubstr("no instructions")));
  const std::string warning = "no instructions in the thread trace of 1 of 1 traced dispatches";
  EXPECT_THAT(succeeds(profile(flags + "--att-target-cu 1 -- app launch 1", "hole.json")),
              AllOf(HasSubstr(warning), HasSubstr("--att-target-cu")));
  EXPECT_THAT(succeeds(profile(flags + "--att-target-cu 9 -- app launch 1")), HasSubstr(warning));
}

using Pauses = CommandTest;

TEST_F(Pauses, GovernEveryPassThoughOnlyTheFirstTracesCalls) {
  succeeds(profile(kTwoPasses + " --marker-trace --selected-regions -- app steps"));
  EXPECT_THAT(rows(), SizeIs(12));
  EXPECT_EQ(exact_waves(rows()), 2);
  EXPECT_THAT(succeeds(profile("--selected-regions -- app launch")), HasSubstr("while collection was on"));
}

class Hip : public CommandTest {
  void SetUp() override {
    if (std::string_view(HIP_APP).empty()) GTEST_SKIP() << "hipcc was not found";
  }
};

TEST_F(Hip, TwoStreamsThatWaitForEachOtherHaveExactWavesOnEveryRow) {
  for (const auto& [gpu, wave_size] : {std::pair{"gfx90a", 64}, {"gfx1030", 32}}) {
    const Outcome outcome = profile("--pmc SQ_WAVES -- '" HIP_APP "' 40", gpu);
    succeeds(outcome);
    EXPECT_EQ(outcome.out, "40 rounds\n");
    const std::vector<CsvRow> table = rows();
    ASSERT_EQ(exact_waves(table, wave_size), 80);
    const Lines launches = columns(table, {"Kernel_Name", "Grid_Size"});
    for (size_t round = 0; round < 40; ++round) {
      EXPECT_EQ(launches[2 * round], "game::ping(int*) " + std::to_string(256 * (round + 1)));
      EXPECT_EQ(launches[2 * round + 1],
                "void game::pong<int, 2>(int*) " + std::to_string(100 * (round + 1)));
    }
    EXPECT_NE(table[0].at("Queue_Id"), table[1].at("Queue_Id"));
  }
}

TEST_F(Hip, IsReplayedAndTraced) {
  const std::string said = succeeds(profile(kTwoPasses + " --att --att-buffer-size 1M -- '" HIP_APP "' 3"));
  EXPECT_THAT(said,
              AllOf(HasSubstr("pass 3 of 3"), HasSubstr("saved 2 thread traces"), Not(HasSubstr("match"))));
  EXPECT_THAT(rows(), SizeIs(36));
  EXPECT_EQ(exact_waves(rows()), 6);
}

}  // namespace
}  // namespace aqlprof::test
