#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "simulator/execute/bare_gpu.h"

namespace aqlprof::sim::execute {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::filesystem::path> code_objects() {
  std::vector<std::filesystem::path> files;
  for (const char* folder : {KERNEL_DIR, WAVE64_KERNEL_DIR}) {
    for (const auto& file : std::filesystem::directory_iterator(folder)) files.push_back(file);
  }
  return files;
}

class Executing : public testing::TestWithParam<std::filesystem::path> {
 protected:
  void expect_success(const Launch& launch, std::vector<Observer*> observers = {}) {
    const std::optional<Report> report = gpu.run(launch, std::move(observers));
    EXPECT_FALSE(report) << report->problem << ": " << report->site.instruction;
  }

  Report failure_of(const Launch& launch) { return gpu.run(launch).value_or(Report{"it succeeded"}); }

  test::BareGpu gpu{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Targets, Executing, testing::ValuesIn(code_objects()));

TEST_P(Executing, RunsEachWorkItemOnceWhereWorkgroupsDoNotFillTheGrid) {
  std::vector<uint32_t> out(19 * 11 * 5);
  expect_success(gpu.launch("coordinates", {19, 11, 5}, {8, 4, 3}, {gpu.place(out), 19, 11}));
  for (uint32_t i = 0; i < out.size(); ++i)
    ASSERT_EQ(out[i], i % 19 | i / 19 % 11 << 8 | i / (19 * 11) << 16) << i;
}

TEST_P(Executing, EndsAnEmptyGrid) { expect_success(gpu.launch("trap", {0, 1, 1}, {64, 1, 1}, {})); }

TEST_P(Executing, SharesLdsAcrossBarriersAndAddsAtomically) {
  std::vector<uint32_t> in(256 * 40);
  std::iota(in.begin(), in.end(), 1);
  std::array<uint32_t, 1> sum{};
  expect_success(gpu.launch("group_sums", {256 * 40, 1, 1}, {256, 1, 1}, {gpu.place(in), gpu.place(sum)}));
  EXPECT_EQ(sum[0], in.size() * (in.size() + 1) / 2);
}

TEST_P(Executing, Recurses) {
  std::vector<uint32_t> out(100);
  Launch launch = gpu.launch("recursion", {100, 1, 1}, {100, 1, 1}, {gpu.place(out)});
  launch.scratch_bytes += 1024;
  expect_success(launch);
  const uint32_t expected[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89};
  for (size_t i = 0; i < out.size(); ++i) ASSERT_EQ(out[i], expected[i % 12]) << i;
}

TEST_P(Executing, LetsWorkgroupsWaitForLaterOnes) {
  for (const bool one_at_a_time : {false, true}) {
    std::array<uint32_t, 1> turn{};
    std::array<uint32_t, 5> order{};
    Launch launch = gpu.launch("relay", {5 * 64, 1, 1}, {64, 1, 1}, {gpu.place(turn), gpu.place(order), 5});
    launch.one_at_a_time = one_at_a_time;
    expect_success(launch);
    EXPECT_THAT(order, ElementsAre(4, 3, 2, 1, 0));
  }
}

TEST_P(Executing, NamesTheFirstWorkItemThatLeavesItsBuffer) {
  std::vector<uint32_t> out(1000);
  const uint64_t address = gpu.place(out);
  const Report report = failure_of(gpu.launch("coordinates", {4096, 1, 1}, {128, 1, 1}, {address, 0, 0}));
  EXPECT_THAT(report.problem, HasSubstr("outside every allocation"));
  EXPECT_EQ(report.address, address + 4000);
  EXPECT_THAT(report.site.workgroup, ElementsAre(7, 0, 0));
  EXPECT_THAT(report.site.work_item, ElementsAre(104, 0, 0));
}

TEST_P(Executing, KeepsToLdsAndScratch) {
  std::array<uint32_t, 1> out{};
  expect_success(gpu.launch("lds_at", {64, 1, 1}, {64, 1, 1}, {gpu.place(out), 0}));
  const Report report = failure_of(gpu.launch("lds_at", {64, 1, 1}, {64, 1, 1}, {gpu.place(out), 1}));
  EXPECT_THAT(report.problem, HasSubstr("offset 256 is outside the 256 bytes of the workgroup's LDS"));
  EXPECT_EQ(report.site.work_item[0], 63);

  expect_success(gpu.launch("scratch_at", {64, 1, 1}, {64, 1, 1}, {gpu.place(out), 7}));
  EXPECT_THAT(failure_of(gpu.launch("scratch_at", {64, 1, 1}, {64, 1, 1}, {gpu.place(out), 20})).problem,
              HasSubstr("scratch"));
}

TEST_P(Executing, ReportsALoadFromOutsideLdsOnlyIfItsValueIsKept) {
  std::array<uint32_t, 64> out{};
  expect_success(gpu.launch("lds_neighbour", {64, 1, 1}, {64, 1, 1}, {gpu.place(out), 63}));
  EXPECT_THAT(std::vector(out.end() - 2, out.end()), ElementsAre(3 * 63, 7));
  const Report report = failure_of(gpu.launch("lds_neighbour", {64, 1, 1}, {64, 1, 1}, {gpu.place(out), 64}));
  EXPECT_THAT(report.problem, HasSubstr("a load of 4 bytes at offset 256 is outside the 256 bytes"));
  EXPECT_THAT(report.site.instruction, testing::StartsWith("ds_"));
  EXPECT_EQ(report.site.work_item[0], 63);
}

TEST_P(Executing, StopsAtWhatItCannotRun) {
  EXPECT_THAT(failure_of(gpu.launch("trap", {1, 1, 1}, {1, 1, 1}, {})).problem, HasSubstr("aborted"));
  EXPECT_THAT(failure_of(gpu.launch("no_instruction", {1, 1, 1}, {1, 1, 1}, {})).problem,
              HasSubstr("0xffffffff starts no instruction"));
  Launch astray = gpu.launch("trap", {1, 1, 1}, {1, 1, 1}, {});
  astray.kernel.entry_offset += 1 << 30;
  EXPECT_THAT(failure_of(astray).problem, HasSubstr("there is no code"));
}

TEST_P(Executing, TellsWhereAnEndlessKernelIsAndStopsIt) {
  std::array<uint32_t, 1> out{};
  const auto execution =
      gpu.executor().start(gpu.launch("endless", {1, 1, 1}, {1, 1, 1}, {gpu.place(out)}), {});
  while (std::atomic_ref(out[0]) == 0) std::this_thread::yield();
  const Pause pause;
  EXPECT_NE(execution->position().value().instruction, "");
  EXPECT_FALSE(execution->ended());
}

struct Retirements : Observer {
  struct Watcher : WorkgroupObserver {
    Watcher(Retirements& all, uint64_t number) : all(all), number(number) {}
    void step(const Step& step) override {
      lds_accesses += std::ranges::count(step.accesses, Access::Space::kLds, &Access::space);
    }
    void barrier() override { ++barriers; }
    void retire() override {
      all.order.push_back(number);
      EXPECT_EQ(barriers, 8);
      EXPECT_GT(lds_accesses, 4);
    }

    Retirements& all;
    uint64_t number;
    int64_t lds_accesses = 0;
    int barriers = 0;
  };

  std::unique_ptr<WorkgroupObserver> watch(const Workgroup& workgroup) override {
    return std::make_unique<Watcher>(*this, workgroup.number);
  }

  std::vector<uint64_t> order;
};

TEST_P(Executing, RetiresWorkgroupsInOrder) {
  std::vector<uint32_t> in(256 * 300);
  Retirements retirements;
  expect_success(gpu.launch("group_sums", {256 * 300, 1, 1}, {256, 1, 1}, {gpu.place(in), gpu.place(in)}),
                 {&retirements});
  EXPECT_EQ(retirements.order.size(), 300);
  EXPECT_TRUE(std::ranges::is_sorted(retirements.order));
}

}  // namespace
}  // namespace aqlprof::sim::execute
