#include <nlohmann/json.hpp>
#include <set>

#include "profiler/run/fixture.h"

namespace aqlprof::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::Each;

// `app launch 8` has 36 waves of 64.
class Monitor : public CommandTest {
 protected:
  Monitor() { folder.write("locking.json", R"({"base": "gfx90a", "profiler_request": "mainline"})"); }

  std::string monitor(const std::string& arguments, const std::string& gpus = "gfx90a") const {
    return succeeds(shell("aqlprof monitor --sim " + gpus + " >samples " + arguments));
  }

  Lines column(const std::string& heading) const { return columns(rows("samples"), {heading}); }

  double sum(const std::string& name, const std::string& gpu = "0") const {
    double total = 0;
    for (const CsvRow& row : rows("samples")) {
      if (row.at("Counter_Name") == name && row.at("GPU") == gpu)
        total += std::stod("0" + row.at("Counter_Value"));
    }
    return total;
  }
};

TEST_F(Monitor, SamplesAddUpToTheProgramsWork) {
  for (const char* mode : {"", "--execute "}) {
    const std::string said = monitor(
        mode + std::string("--interval 5ms SQ_WAVES -- sh -c 'app launch 8; echo hello; app launch 8'"),
        "gfx90a,gfx1030");
    EXPECT_EQ(sum("SQ_WAVES"), 72) << mode;
    EXPECT_EQ(sum("SQ_WAVES", "1"), 144) << mode;
    EXPECT_THAT(column("Coverage"), Each("1"));
    EXPECT_THAT(column("Source"), Each("simulated"));
    EXPECT_THAT(said, AllOf(HasSubstr("hello"), HasSubstr("on GPU 1, counted: SQ_WAVES"),
                            HasSubstr("SQ_WAVES will see only our own work")));
  }
}

TEST_F(Monitor, OnlyTheLockShowsShaderCountersTheWorkOfStrangers) {
  const std::string stranger = "SQ_WAVES TCC_HIT -- env -u HSA_TOOLS_LIB app launch 8";
  EXPECT_THAT(monitor(stranger, "locking.json"), Not(HasSubstr("our own work")));
  EXPECT_EQ(sum("SQ_WAVES"), 36);
  EXPECT_THAT(column("Scope"), Each("device"));

  folder.write("plain.json", R"({"base": "gfx90a", "profiler_request": "amd", "perfmon_capable": false})");
  EXPECT_THAT(monitor(stranger, "plain.json"),
              AllOf(HasSubstr("GPU 0, SQ_WAVES will see only"), HasSubstr("CAP_PERFMON")));
  EXPECT_EQ(sum("SQ_WAVES"), 0);
  EXPECT_GT(sum("TCC_HIT"), 0);
  EXPECT_EQ(column("Scope").at(0), "own");
}

TEST_F(Monitor, AnIdleGpuIsNotBusy) {
  monitor("--interval 10ms --duration 30ms -f json");
  const std::string text = text_of("samples");
  const auto first = nlohmann::json::parse(text.substr(0, text.find('\n')));
  EXPECT_EQ(first.at("version"), 1);
  EXPECT_EQ(first.at("counters").at("GPU_UTIL").at("value"), 0);
  EXPECT_EQ(first.at("counters").at("FETCH_SIZE").at("per_second"), 0);
  EXPECT_LE(occurrences(text, "\n"), 3);
}

TEST_F(Monitor, PassesTakeTurnsAndSayForHowLong) {
  monitor("--interval 20ms --duration 20ms TCC_HIT TCC_MISS TCC_REQ TCC_READ TCC_WRITE");
  std::set<double> shares;
  for (const std::string& share : column("Coverage")) shares.insert(std::stod(share));
  ASSERT_EQ(shares.size(), 2);
  EXPECT_GT(*shares.begin(), 0);
  EXPECT_LT(*shares.begin() + *shares.rbegin(), 1);
}

TEST_F(Monitor, ASignalLosesNoSample) {
  folder.write(
      "job", R"(aqlprof monitor --interval 1h -o samples SQ_WAVES & until test -e samples; do sleep 0.01; done
                         app launch 8; kill -$1 $!; wait $!)");
  for (const char* signal : {"INT", "TERM"}) {
    succeeds(shell(std::string("rm -f samples; aqlprof sim --gpu locking.json -- sh job ") + signal));
    EXPECT_THAT(column("Counter_Value"), ElementsAre("36")) << signal;
  }
}

TEST_F(Monitor, EndsAsItsProgramDoesOrWhenItsReaderLeaves) {
  EXPECT_EQ(shell("aqlprof monitor --sim gfx90a -- sh -c 'exit 7'").code, 7);
  EXPECT_EQ(shell("aqlprof monitor --sim gfx90a -- ./absent").code, 127);
  EXPECT_EQ(
      shell("(aqlprof monitor --sim gfx90a --interval 1ms; echo $? >code) | head -1 >/dev/null; cat code")
          .out,
      "0\n");
}

TEST_F(Monitor, WritesATableOrAFileForPrometheus) {
  monitor("-f table SQ_WAVES -- app launch 8");
  EXPECT_THAT(text_of("samples"),
              AllOf(HasSubstr("SQ_WAVES (waves/s)  (simulated)"), HasSubstr("SQ_WAVES: 36 waves")));
  monitor("-o gpu.prom --interval 5ms SQ_WAVES GPU_UTIL -- app launch 8", "locking.json");
  EXPECT_THAT(
      text_of("gpu.prom"),
      AllOf(
          HasSubstr("# TYPE aqlprof_counted_total counter\naqlprof_counted_total{gpu=\"0\",target=\"gfx90a\","
                    "name=\"SQ_WAVES\",unit=\"waves\",scope=\"device\",simulated=\"true\"} 36\n#"),
          ContainsRegex("\naqlprof_sample_timestamp_seconds [0-9.]+\n$")));
}

TEST_F(Monitor, RefusesBeforeTheProgramStartsOrAFileIsTouched) {
  const std::pair<const char*, const char*> cases[] = {{"SQ_WAVE", "SQ_WAVES"},
                                                       {"CU_NUM", "nothing to sample"},
                                                       {"--gpu 1", "there is no GPU 1"},
                                                       {"--interval 0", "the least is 1ms"},
                                                       {"--duration 3parsecs", "--duration: "},
                                                       {"-f xml", "is not table, csv"},
                                                       {"--intervall 1s", "did you mean --interval"}};
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome =
        shell(std::string("aqlprof monitor --sim gfx90a -o file ") + arguments + " -- touch started");
    EXPECT_NE(outcome.code, 0);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(exists("started") || exists("file")) << arguments;
  }
  EXPECT_THAT(shell("aqlprof monitor --sim locking.json -- aqlprof monitor").err,
              HasSubstr("another profiler holds the driver's lock"));
}

}  // namespace
}  // namespace aqlprof::test
