// Unmodified HIP programs under `aqlprof sim --execute`.
#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <string>
#include <vector>

#include "support/process.h"

namespace aqlprof::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr int kFailedACheck = 70;

// Such as "wrong.hip:42", for the line that ends in this comment.
std::string line_marked(const std::string& comment) {
  const std::string source = read_file(SOURCE_DIR "/wrong.hip");
  const std::string before = source.substr(0, source.find("// " + comment + "\n"));
  return "wrong.hip:" + std::to_string(std::ranges::count(before, '\n') + 1);
}

class Executed : public testing::TestWithParam<const char*> {
 protected:
  static Outcome execute(std::vector<std::string> words) {
    words.insert(words.begin(), {"sim", "--gpu", GetParam(), "--execute"});
    return run_aqlprof(words);
  }

  static std::string report_of(const char* name) {
    const Outcome outcome = execute({"--check-races", "--", WRONG, name});
    EXPECT_EQ(outcome.code, kFailedACheck) << name << outcome.err;
    return outcome.err;
  }
};

INSTANTIATE_TEST_SUITE_P(Hip, Executed, testing::Values("gfx90a", "gfx1030"),
                         [](const auto& info) { return info.param; });

TEST_P(Executed, RightProgramsGiveTheirResultsAndGetNoReport) {
  const std::pair<const char*, const char*> cases[] = {
      {"copy", "4995"},     {"printf", "hello from 65, 0.25"}, {"recursion", "143"},
      {"variables", "900"}, {"reduction", "2096128"},          {"relay", "20"},
      {"lock", "20"},       {"cooperative", "130816"},         {"host", "42"}};
  std::vector<std::string> words{"--", RIGHT};
  std::string expected;
  for (const auto& [name, result] : cases) {
    words.emplace_back(name);
    expected.append(result).append("\n");
  }
  for (const bool check_races : {false, true}) {
    if (check_races) words.insert(words.begin(), "--check-races");
    const Outcome outcome = execute(words);
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(outcome.out, expected);
  }
}

TEST_P(Executed, AReportNamesThePlace) {
  EXPECT_THAT(
      report_of("past"),
      AllOf(HasSubstr("a store of 4 bytes"), HasSubstr("just past the end of an allocation of 4000 bytes"),
            ContainsRegex("kernel +void fill<int>\\(int\\*, int, int\\)\n"),
            ContainsRegex("workgroup +\\(3, 0, 0\\)"), ContainsRegex("work-item +\\(232, 0, 0\\)"),
            ContainsRegex("instruction +global_store_dword"), HasSubstr(line_marked("fill") + "\n")));
}

TEST_P(Executed, EachBugIsFound) {
  const struct {
    const char* name;
    const char* problem;
    const char* line;
  } cases[] = {
      {"past-page", "just past the end of an allocation of 4096 bytes", "fill"},
      {"past-byte", "just past the end of an allocation of 1001 bytes", "fill"},
      {"before", "4 bytes before an allocation of 4096 bytes", "fill"},
      {"pinned", "just past the end of an allocation of 40 bytes", "fill"},
      {"freed", "8 bytes into an allocation of 400 bytes at 0x[0-9a-f]+ that has been freed", "fill"},
      {"null", "null pointer", "fill"},
      {"host", "the host's own memory", "fill"},
      {"lds", "offset 256 is outside the 256 bytes of the workgroup's LDS", "lds"},
      {"scratch", "outside the [0-9]+ bytes of the work-item's scratch", "scratch"},
      {"wait", "v[0-9]+ is used before its load has been waited for", "use"},
      {"lacking", "cannot execute ds_gws_sema_v.*offset 0x[0-9a-f]+ of use_semaphore", "lacking"},
      {"garbage", "0xffffffff starts no instruction", "garbage"},
  };
  for (const auto& [name, problem, line] : cases) {
    EXPECT_THAT(report_of(name), AllOf(ContainsRegex(problem), HasSubstr(line_marked(line))));
  }
}

TEST_P(Executed, AFailedAssertionIsPrintedAndStopsTheRun) {
  const Outcome outcome = execute({"--", WRONG, "assert"});
  EXPECT_EQ(outcome.code, kFailedACheck);
  EXPECT_THAT(outcome.out + outcome.err,
              AllOf(HasSubstr(line_marked("assert")), HasSubstr("threadIdx.x < limit"),
                    ContainsRegex("work-item +\\(7, 0, 0\\)")));
}

TEST_P(Executed, ARaceNamesBothWorkItemsIfItIsLookedFor) {
  EXPECT_THAT(report_of("lds-race"),
              AllOf(ContainsRegex("data race at offset [0-9]+ of LDS"),
                    ContainsRegex(line_marked("write") + ".*earlier access.*" + line_marked("read"))));
  EXPECT_THAT(report_of("global-race"),
              ContainsRegex("workgroup +\\(1, 0, 0\\).*earlier access.*workgroup +\\(0, 0, 0\\).*" +
                            line_marked("count")));
  EXPECT_EQ(execute({"--", WRONG, "lds-race", "global-race"}).code, 0);
}

TEST_P(Executed, CtrlCSaysWhereAnEndlessKernelIs) {
  const Outcome outcome = execute({"--", "env", "--default-signal=INT", WRONG, "endless"});
  EXPECT_EQ(outcome.code, 128 + SIGINT);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("interrupted in a kernel"), HasSubstr("count_for_ever"),
                                 HasSubstr(line_marked("endless"))));
}

TEST(Hip, ADeadlockIsReported) {
  const Outcome outcome = run_aqlprof({"sim", "--gpu", "gfx90a", "--execute", "--", WRONG, "deadlock"});
  EXPECT_EQ(outcome.code, kFailedACheck);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("deadlock"), HasSubstr(line_marked("deadlock"))));
}

TEST(Hip, WhatIsFreedCanBeAllocatedAgain) {
  const TempDir folder;
  const auto chip = folder.write("small.json", R"({"base": "gfx90a", "vram_mib": 256})");
  EXPECT_EQ(run_aqlprof({"sim", "--gpu", chip, "--execute", "--", RIGHT, "free"}).out, "freed\n");
}

TEST(Hip, ACooperativeLaunchNeedsNoExecution) {
  EXPECT_EQ(run_aqlprof({"sim", "--gpu", "gfx90a", "--", RIGHT, "cooperative"}).code, 0);
}

}  // namespace
}  // namespace aqlprof::test
