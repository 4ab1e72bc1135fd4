#include "profiler/analysis/wall_time.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "profiler/analysis/timeline_reader.h"
#include "profiler/metrics/evaluation.h"

namespace aqlprof::analysis {
namespace {

// One process, whose records are made by hand. Times are in nanoseconds.
class WallTimes : public testing::Test {
 protected:
  using Kind = results::SpanKind;
  using Words = std::vector<std::string>;

  void dispatch(uint64_t start, uint64_t end, bool matched = true) {
    const records::Dispatch record{.start = start, .end = end};
    const records::Kernel kernel{};
    const std::string name = "k";
    reader_.add(results::Row{
        .device = device_, .dispatch = record, .kernel = kernel, .name = name, .matched = matched});
  }

  results::Span span(Kind kind, const std::string& name, uint64_t start, uint64_t end) {
    const auto entry = names_.emplace(name, names_.size()).first;
    return {process_, kind, entry->first, entry->second, start, end - start};
  }

  // One after another, of 100 ns each.
  void calls(const Words& names, int times = 1, uint32_t thread = 1) {
    for (int i = 0; i < times; ++i) {
      for (const std::string& name : names) {
        results::Span call = span(Kind::kHipRuntime, name, now_, now_ + 100);
        call.thread = thread;
        reader_.add(call);
        now_ += 100;
      }
    }
  }

  void copy(uint64_t start, uint64_t end, uint64_t bytes, bool pageable) {
    results::Span record = span(Kind::kCopy, "MEMORY_COPY_HOST_TO_DEVICE", start, end);
    record.bytes = bytes;
    record.pageable = pageable;
    reader_.add(record);
  }

  // Of the records since it was last called.
  WallTime result(bool knows_pageable = true) {
    Workload workload;
    workload.timelines = reader_.finish(knows_pageable);
    return analyze_wall_time(workload, rules_).at(0);
  }

  Words found() {
    Words names;
    for (const Finding& finding : result().findings) names.push_back(finding.name);
    return names;
  }

  static double value_of(const WallTime& wall, const char* name) {
    const Figure* figure = named(wall.figures, name);
    return figure != nullptr ? figure->value : -1;
  }

  Rules rules_ = builtin_rules();
  results::Run run_;
  results::Process process_{.run = &run_};
  results::Device device_{.run = &run_, .process = &process_};
  TimelineReader reader_;
  std::map<std::string, size_t> names_;
  uint64_t now_ = 1000;
};

TEST_F(WallTimes, CountOverlappingWorkOnce) {
  dispatch(1500, 1700);
  dispatch(1100, 1300);
  dispatch(1200, 1400);
  dispatch(90000, 90100, false);  // of another pass
  copy(1650, 1800, 64, false);
  calls({"hipLaunchKernel", "hipMemcpy", "hipStreamSynchronize", "hipStreamSynchronize", "hipGetDevice"}, 2);
  reader_.add(span(Kind::kHsaCore, "hsa_signal_wait_scacquire", 1000, 2000));
  const WallTime wall = result();
  EXPECT_EQ(wall.time, 1000);
  EXPECT_EQ(value_of(wall, "kernel_time"), 500);
  EXPECT_EQ(value_of(wall, "copy_time"), 150);
  EXPECT_EQ(value_of(wall, "idle_time"), 400);
  EXPECT_EQ(value_of(wall, "wait_time"), 600);
  EXPECT_EQ(wall.calls.at(0).name, "hipStreamSynchronize");
  EXPECT_EQ(wall.calls.at(0).count, 4);
  EXPECT_EQ(wall.calls.at(0).time, 400);
  EXPECT_EQ(wall.caveats, Words{"1 dispatch is left out, since the passes differ."});
  EXPECT_EQ(wall.unchecked, Words{});
}

TEST_F(WallTimes, AreNotGuessedWithoutATrace) {
  dispatch(1000, 2000);
  const WallTime wall = result();
  EXPECT_TRUE(std::isnan(wall.time));
  EXPECT_EQ(value_of(wall, "idle_time"), -1);
  EXPECT_EQ(wall.unchecked,
            (Words{"A wait after every launch", "Copies of pageable memory", "Allocation in a loop"}));
  EXPECT_EQ(result().unchecked.size(), 4);
}

TEST_F(WallTimes, OfAPatternHaveNoKernelTime) {
  run_.simulated = true;
  dispatch(1000, 1050);
  calls({"hipLaunchKernel"});
  const WallTime wall = result();
  EXPECT_EQ(value_of(wall, "kernel_time"), -1);
  EXPECT_EQ(wall.unchecked, Words{"Many tiny launches"});
}

TEST_F(WallTimes, DoNotCallAGpuIdleWhoseKernelsWereNotRecorded) {
  calls({"hipLaunchKernel", "hipDeviceSynchronize"});
  const WallTime wall = result();
  EXPECT_EQ(value_of(wall, "idle_time"), -1);
  EXPECT_THAT(wall.caveats, testing::ElementsAre(testing::HasSubstr("none was recorded")));
  calls({"hipGetDevice"});
  EXPECT_EQ(value_of(result(), "idle_time"), 100);
}

TEST_F(WallTimes, FindTinyLaunches) {
  const auto launch = [&](uint64_t count, uint64_t duration) {
    for (uint64_t i = 1; i <= count; ++i) dispatch(i * 20000, i * 20000 + duration);
  };
  launch(100, 9999);
  EXPECT_EQ(found(), Words{"tiny_launches"});
  launch(100, 10000);
  EXPECT_EQ(found(), Words{});
  launch(100, 2000);
  dispatch(10'000'000, 20'000'000);  // beside which they do not matter
  EXPECT_EQ(found(), Words{});
}

TEST_F(WallTimes, FindAWaitAfterEveryLaunch) {
  calls({"hipModuleLaunchKernel", "hipGetLastError", "hipMemcpy", "hipDeviceSynchronize"}, 10);
  const WallTime wall = result();
  EXPECT_EQ(wall.findings.at(0).name, "wait_after_launch");
  EXPECT_EQ(wall.findings.at(0).cost, 100.0 * 9 * 200 / 4000);
  calls({"hipLaunchKernel", "hipLaunchKernel", "hipDeviceSynchronize"}, 20);
  calls({"hipGraphLaunch", "hipStreamSynchronize"}, 50);
  EXPECT_EQ(found(), Words{});
  for (int i = 0; i < 20; ++i) {
    calls({"hipLaunchKernel", "hipMemcpyAsync"}, 1, 1);
    calls({"hipEventSynchronize"}, 1, 2);
  }
  EXPECT_EQ(found(), Words{});
}

TEST_F(WallTimes, FindPageableCopies) {
  copy(1000, 2000, 1 << 20, true);
  EXPECT_EQ(found(), Words{"pageable_copies"});
  copy(1000, 2000, 1 << 30, false);
  copy(2000, 3000, 4096, true);
  EXPECT_EQ(found(), Words{});
  copy(1000, 2000, 1 << 30, false);
  EXPECT_THAT(result(false).unchecked, testing::Contains("Copies of pageable memory"));
  calls({"hipMemcpy"});
  EXPECT_EQ(result().unchecked, Words{"Copies of pageable memory"});
}

TEST_F(WallTimes, FindAllocationInALoop) {
  calls({"hipMalloc", "hipFree"}, 11);
  EXPECT_EQ(found(), Words{"allocation_in_loop"});
  calls({"hipMalloc"}, 50);
  calls({"hipFree"}, 50);
  calls({"hipMallocAsync", "hipFreeAsync"}, 50);
  EXPECT_EQ(found(), Words{});
  for (int i = 0; i < 11; ++i) {
    for (const char* name : {"MEMORY_ALLOCATION_ALLOCATE", "MEMORY_ALLOCATION_FREE"})
      reader_.add(span(Kind::kAllocation, name, 1000, 1100));
  }
  EXPECT_EQ(found(), Words{"allocation_in_loop"});
}

TEST_F(WallTimes, TakeAUsersRules) {
  add_rules(rules_, R"(
timeline_figures:
  waiting: {unit: percent, formula: 100*wait_time/wall_time}
timeline_findings:
  patient: {when: waiting > 25, seen: "It waits for {waiting}.", why: W, try: T}
)",
            "my.yaml");
  calls({"hipGetDevice", "hipDeviceSynchronize"});
  EXPECT_EQ(result().findings.at(0).seen, "It waits for 50%.");
  add_rules(rules_, "timeline_figures:\n  a: {formula: wal_time}", "my.yaml");
  EXPECT_THAT(metrics::error_of([&] { result(); }),
              testing::StartsWith("my.yaml:2: there is no figure \"wal_time\"; did you mean wall_time"));
}

}  // namespace
}  // namespace aqlprof::analysis
