#include <fmt/core.h>
#include <malloc.h>

#include "profiler/results/fixture.h"
#include "profiler/results/results.h"

namespace aqlprof::test {
namespace {

// Each row as "device #id kernel NAME=mean of its samples ...", with ! if it did not match.
class RowTexts : public results::Sink {
 public:
  void add(const results::Row& row) override {
    std::string text = fmt::format("{} #{} {}{}", row.device.label, row.id, row.name, row.matched ? "" : "!");
    for (size_t i = 0; i < row.device.columns.size(); ++i) {
      if (!row.reports(i)) continue;
      const results::Column& column = row.device.columns[i];
      text += fmt::format(" {}={}", column.quantity.name, row.values->total(i) / column.places.size());
    }
    rows.push_back(text);
  }
  std::optional<std::filesystem::path> finish(const results::Results&) override { return {}; }

  std::vector<std::string> rows;
};

class Merge : public ReportTest {
 protected:
  std::vector<std::string> rows() {
    RowTexts texts;
    notices_ =
        results::merge(results::find_records({dir_.path()}), std::array<results::Sink*, 1>{&texts}).notices;
    return texts.rows;
  }

  void save_two_passes() { save(make_run({"TCC_HIT", "TCC_MISS"}, 2)); }

  // One `--pass N` job with a folder of its own.
  RecordedProcess job(const std::string& name, const results::Run& run, size_t pass) {
    const auto records = results::records_folder(dir_.path() / name);
    results::save_run(records, run, pass);
    return {records, run, pass, {pass == 1 ? "TCC_HIT" : "TCC_MISS"}};
  }

  std::vector<std::string> notices_;
};

TEST_F(Merge, JoinsByKernelAndLaunchWhateverTheOrder) {
  save(make_run({"TCC_HIT", "TCC_MISS", "HITS_PER_MISS"}, 2));
  process(1, {"TCC_HIT"}).add({"a", 10}).add({"b", 20}).add({"a", 30});
  process(2, {"TCC_MISS"}, 555)
      .add({"b", 4})
      .add({.symbol = "a", .value = 2, .launch = 2})
      .add({.symbol = "a", .value = 5, .launch = 1});
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 a TCC_HIT=10 TCC_MISS=5 HITS_PER_MISS=2",
                                  "Agent 1 #2 b TCC_HIT=20 TCC_MISS=4 HITS_PER_MISS=5",
                                  "Agent 1 #3 a TCC_HIT=30 TCC_MISS=2 HITS_PER_MISS=15"));
  EXPECT_THAT(notices_, ElementsAre());
}

TEST_F(Merge, ReportsAndKeepsDispatchesThatOnePassLacks) {
  save_two_passes();
  process(1, {"TCC_HIT"}).add({"a", 1}).add({"early", 2});
  process(2, {"TCC_MISS"}).add({"late", 3}).add({"a", 4});
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 a TCC_HIT=1 TCC_MISS=4", "Agent 1 #2 early! TCC_HIT=2",
                                  "Agent 1 #3 late! TCC_MISS=3"));
  EXPECT_THAT(notices_, ElementsAre("Agent 1: early: launch 1 of pass 1 has no match in pass 2",
                                    "Agent 1: late: launch 1 of pass 2 has no match in pass 1",
                                    HasSubstr("2 dispatches do not match between passes")));
}

TEST_F(Merge, DoesNotMixLaunchesOfDifferentSizes) {
  save_two_passes();
  process(1, {"TCC_HIT"}).add({.value = 1, .grid = 256});
  process(2, {"TCC_MISS"}).add({.value = 2, .grid = 512});
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 k! TCC_HIT=1", "Agent 1 #2 k! TCC_MISS=2"));
  EXPECT_THAT(notices_.at(0), AllOf(HasSubstr("has grid 256x2x1"), HasSubstr("but grid 512x2x1")));
}

TEST_F(Merge, DoesNotMixGpus) {
  results::Run run = make_run({"TCC_HIT", "TCC_MISS"}, 2);
  run.agents.push_back(run.agents.back());
  run.agents.back().logical_node_id = 2;
  save(run);
  process(1, {"TCC_HIT"}).add({.value = 1});
  RecordedProcess(records_, run, 2, {"TCC_MISS"}, 100, 2).add({.value = 2});
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 k! TCC_HIT=1", "Agent 2 #2 k! TCC_MISS=2"));
}

TEST_F(Merge, PassesMayFilterDifferently) {
  save_two_passes();
  process(1, {"TCC_HIT"}).add({"a", 1}).add({.symbol = "b", .selected = false}).add({.selected = false});
  process(2, {"TCC_MISS"}).add({.symbol = "a", .selected = false}).add({"b", 2}).add({.selected = false});
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 a TCC_HIT=1", "Agent 1 #2 b TCC_MISS=2", "Agent 1 #3 k"));
  EXPECT_EQ(write().totals.counted, 2);
}

TEST_F(Merge, KnowsProcessesByTheirLaunchesThenByTheirOrder) {
  save_two_passes();
  process(1, {"TCC_HIT"}, 9).add({"same", 1});
  process(1, {"TCC_HIT"}, 10).add({"same", 2});
  process(1, {"TCC_HIT"}, 11).add({"other", 3});
  process(2, {"TCC_MISS"}, 20).add({"other", 30});
  process(2, {"TCC_MISS"}, 21).add({"same", 10});
  run_.command.back() = "/tmp/a-new-name";
  process(2, {"TCC_MISS"}, 22).add({"same", 20});
  EXPECT_THAT(rows(), ElementsAre("PID 9, Agent 1 #1 same TCC_HIT=1 TCC_MISS=10",
                                  "PID 10, Agent 1 #1 same TCC_HIT=2 TCC_MISS=20",
                                  "PID 11, Agent 1 #1 other TCC_HIT=3 TCC_MISS=30"));
}

TEST_F(Merge, WarnsOfProcessesThatShareAGpuWhileOneCounts) {
  const auto notices = [&](const std::vector<std::string>& counters, uint64_t second_start) {
    save(make_run(counters));
    process(1, counters, 1).add({.duration = 1000});
    process(1, {}, 2).wait_until(second_start).add({});
    rows();
    return notices_;
  };
  EXPECT_THAT(notices({"SQ_WAVES"}, 5999), ElementsAre(HasSubstr("several processes used Agent 1")));
  EXPECT_THAT(notices({"SQ_WAVES"}, 4001), ElementsAre(HasSubstr("several processes used Agent 1")));
  EXPECT_THAT(notices({"SQ_WAVES"}, 6000), ElementsAre());
  EXPECT_THAT(notices({}, 5000), ElementsAre());
}

TEST_F(Merge, JoinsSeparateJobsRankByRank) {
  results::Run run = make_run({"HITS_PER_MISS"}, 2);
  for (const uint32_t rank : {10, 2}) {
    run.rank = rank;
    run.host = "first";
    job(fmt::format("z/{}", rank), run, 1).add({.value = 6 * rank});
    run.host = "second";
    job(fmt::format("a/{}", rank), run, 2).add({.value = 2});
  }
  EXPECT_THAT(rows(),
              ElementsAre("Rank 2, Agent 1 #1 k HITS_PER_MISS=6", "Rank 10, Agent 1 #1 k HITS_PER_MISS=30"));
  EXPECT_THAT(notices_, ElementsAre());
}

TEST_F(Merge, JobsOfOnePlanMayShareAName) {
  const results::Run run = make_run({"TCC_HIT", "HITS_PER_MISS"}, 2);
  job("out", run, 1).add({.value = 99});
  job("out", run, 1).add({.value = 8});
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 k TCC_HIT=8"));
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("no records of pass 2 of 2")));

  job("out", run, 2).add({.value = 2});
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 k TCC_HIT=8 HITS_PER_MISS=4"));
}

TEST_F(Merge, KeepsOtherProgramsAndRepeatedRunsApart) {
  results::Run run = make_run({"TCC_HIT", "TCC_MISS"}, 2);
  job("a", run, 1).add({.value = 1});
  job("b", run, 1).add({.value = 2});
  run.command = {"./another"};
  job("c", run, 2).add({.value = 3});
  EXPECT_THAT(rows(), ElementsAre(testing::EndsWith("k TCC_HIT=1"), testing::EndsWith("k TCC_HIT=2"),
                                  testing::EndsWith("k TCC_MISS=3")));
}

TEST_F(Merge, RecoversWhatAKilledRunLeft) {
  save_two_passes();
  const auto path = process(1, {"TCC_HIT"}).add({.value = 1}).add({.value = 2}).add({.value = 3}).path();
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 5);
  dir_.write("out_records/pass_1/101-1.records", "");
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 k TCC_HIT=1", "Agent 1 #2 k TCC_HIT=2"));
  EXPECT_THAT(notices_, ElementsAre(HasSubstr("recovered 2 dispatches"), HasSubstr("is empty"),
                                    HasSubstr("no records of pass 2")));
}

TEST_F(Merge, APassMayRunAlikeWhileAnotherDoesNot) {
  save(make_run({"GRBM_COUNT", "GRBM_GUI_ACTIVE", "GRBM_CP_BUSY"}, 3));
  process(1, {"GRBM_COUNT"}).add({"a", 1}).add({"b", 2});
  process(2, {"GRBM_GUI_ACTIVE"}).add({"b", 20}).add({"c", 30}).add({"a", 10});
  process(3, {"GRBM_CP_BUSY"}).add({"a", 100}).add({"b", 200});
  EXPECT_THAT(rows(), ElementsAre("Agent 1 #1 a GRBM_COUNT=1 GRBM_GUI_ACTIVE=10 GRBM_CP_BUSY=100",
                                  "Agent 1 #2 b GRBM_COUNT=2 GRBM_GUI_ACTIVE=20 GRBM_CP_BUSY=200",
                                  "Agent 1 #3 c! GRBM_GUI_ACTIVE=30"));
}

TEST_F(Merge, MemoryDoesNotGrowEvenIfAPassRunsBackwards) {
  constexpr uint64_t kLaunches = 20000;
  save(make_run({"GRBM_COUNT", "GRBM_GUI_ACTIVE"}, 2));
  RecordedProcess forwards = process(1, {"GRBM_COUNT"});
  RecordedProcess backwards = process(2, {"GRBM_GUI_ACTIVE"});
  for (uint64_t i = 0; i < kLaunches; ++i) {
    forwards.add({.value = i + 1});
    backwards.add({.value = kLaunches - i, .launch = kLaunches - i});
  }

  struct Watcher : RowTexts {
    void add(const results::Row& row) override {
      joined += row.values->total(0) == row.values->total(1) ? 1 : 0;
      if (row.id % 1000 == 0) peak = std::max(peak, mallinfo2().uordblks + mallinfo2().hblkhd);
    }
    uint64_t joined = 0;
    size_t peak = 0;
  };
  const auto watch = [&] {
    Watcher watcher;
    results::merge({records_}, std::array<results::Sink*, 1>{&watcher});
    return watcher;
  };
  const Watcher many = watch();
  EXPECT_EQ(many.joined, kLaunches);
  for (const auto& path : {forwards.path(), backwards.path()}) std::filesystem::remove(path);
  RecordedProcess first = process(1, {"GRBM_COUNT"});
  RecordedProcess second = process(2, {"GRBM_GUI_ACTIVE"});
  for (uint64_t i = 0; i < 1000; ++i) {
    first.add({});
    second.add({.launch = 1000 - i});
  }
  EXPECT_LT(many.peak, watch().peak + kLaunches * 2);
}

}  // namespace
}  // namespace aqlprof::test
