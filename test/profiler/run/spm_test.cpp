// `aqlprof run --spm`, from the command line to the files, on the simulator under the real runtime.
#include <set>

#include "profiler/run/fixture.h"

namespace aqlprof::test {
namespace {

class Spm : public CommandTest {
 protected:
  void SetUp() override {
    if (profile("-- true", "gfx942").code == 77) GTEST_SKIP() << "this ROCR is too old to stream";
  }

  std::vector<CsvRow> streamed() const { return rows("out/r_spm_counter_collection_trace.csv"); }

  // By dispatch.
  std::vector<uint64_t> sums_of(const std::string& counter) const {
    std::vector<uint64_t> sums;
    for (const CsvRow& row : streamed()) {
      if (!row.at("Counter_Name").starts_with(counter + "[")) continue;
      const size_t dispatch = std::stoul(row.at("Dispatch_Id"));
      sums.resize(std::max(sums.size(), dispatch));
      sums[dispatch - 1] += std::stoul(row.at("Counter_Value"));
    }
    return sums;
  }
};

TEST_F(Spm, WavesAddUpToTheLaunch) {
  for (const std::string execute : {"", "--execute "}) {
    succeeds(profile(execute + "--spm-beta-enabled --spm SQ_WAVES -- app launch", "gfx942"));
    EXPECT_THAT(sums_of("SQ_WAVES"), ElementsAre(1, 2, 3)) << execute;
    succeeds(profile(execute + "--spm 'sq_wave?' --spm-sample-interval-unit refclk_cycles -- app launch",
                     "gfx1201"));
    EXPECT_THAT(sums_of("SQ_WAVES"), ElementsAre(2, 4, 6)) << execute;
  }
}

TEST_F(Spm, GoesWithCountersFiltersAndEveryFormat) {
  succeeds(
      profile("--pmc SQ_WAVES --spm SQ_WAVES --kernel-include-regex first -f csv timeline html -- app launch",
              "gfx942"));
  EXPECT_THAT(sums_of("SQ_WAVES"), ElementsAre(1, 0, 3));
  EXPECT_THAT(counted(), ElementsAre("1 SQ_WAVES", "3 SQ_WAVES"));
  EXPECT_THAT(text_of("out/r_timeline.json"), HasSubstr("SQ_WAVES (SPM)"));
  EXPECT_THAT(text_of("out/r_report.html"), HasSubstr("SQ_WAVES (SPM)"));
}

TEST_F(Spm, AShorterIntervalGivesMoreSamples) {
  succeeds(profile("--spm SQ_WAVES -- app launch 1", "gfx942"));
  const size_t usual = streamed().size();
  succeeds(profile("--spm SQ_WAVES --spm-sample-interval 1024 -- app launch 1", "gfx942"));
  EXPECT_GT(streamed().size(), 4 * usual);
}

TEST_F(Spm, CountersThatDoNotFitTakeAnotherPass) {
  EXPECT_THAT(succeeds(profile("--spm CPF:1 CPF:2 CPF:3 CPF:4 CPF:5 SQ_WAVES -- app launch 1", "gfx942")),
              HasSubstr("pass 2 of 2: streamed counters"));
  std::set<std::string> counters;
  for (const CsvRow& row : streamed())
    counters.insert(row.at("Counter_Name").substr(0, row.at("Counter_Name").find('[')));
  EXPECT_THAT(counters, SizeIs(6));
}

TEST_F(Spm, RefusesBeforeTheProgramStarts) {
  for (const auto& [arguments, reason] : std::map<std::string, std::string>{
           {"TCC_HIT_sum", "only basic counters can be streamed; it is made of TCC_HIT"},
           {"GRBM_COUNT", "block GRBM cannot be streamed"},
           {"SQ_WAVS", "SQ_WAVES"},
           {"SQ_WAVES --spm-sample-interval 70000", "from 32 to 65504 cycles"},
           {"SQ_WAVES --spm-sample-interval-unit refclk_cycles", "by the shader clock only"},
           {"SQ_WAVES --spm-sample-interval-unit ns", "is not sclk_cycles or refclk_cycles"}}) {
    const Outcome outcome = profile("--spm " + arguments + " -- touch started", "gfx942");
    EXPECT_NE(outcome.code, 0) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }
  EXPECT_THAT(profile("--spm SQ_WAVES -- touch started").err, HasSubstr("gfx90a cannot stream counters"));
  EXPECT_FALSE(exists("started"));
}

}  // namespace
}  // namespace aqlprof::test
