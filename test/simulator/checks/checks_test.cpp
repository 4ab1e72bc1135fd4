// The checks by themselves, on each family's machine code.
#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "simulator/checks/heap.h"
#include "simulator/checks/race_check.h"
#include "simulator/checks/report.h"
#include "simulator/checks/wait_check.h"
#include "simulator/execute/bare_gpu.h"

namespace aqlprof::test {
namespace {

using sim::checks::Heap;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::filesystem::path> code_objects_in(const char* folder) {
  std::vector<std::filesystem::path> files{std::filesystem::directory_iterator(folder), {}};
  EXPECT_THAT(files, testing::Not(IsEmpty()));
  return files;
}

void expect_problem_if(bool expected, const std::optional<sim::execute::Report>& report,
                       const char* problem) {
  if (expected) {
    ASSERT_TRUE(report);
    EXPECT_THAT(report->problem, HasSubstr(problem));
    EXPECT_TRUE(report->other);
  } else if (report) {
    ADD_FAILURE() << report->problem << " at " << report->site.instruction;
  }
}

TEST(RaceCheck, FindsExactlyTheRacyKernels) {
  for (const auto& file : code_objects_in(RACE_KERNEL_DIR)) {
    const isa::CodeObject code(file);
    BareGpu gpu(file);
    for (const isa::Kernel& kernel : code.kernels()) {
      SCOPED_TRACE(kernel.name + " on " + code.target());
      std::vector<int> data(1024), flags(1024);
      auto launch = gpu.launch(kernel.name, {1024, 1, 1}, {256, 1, 1}, {gpu.place(data), gpu.place(flags)});
      launch.one_at_a_time = true;
      sim::checks::RaceCheck races(code.target(), launch, gpu);
      sim::checks::WaitCheck waits;
      const auto report = gpu.run(launch, {&races, &waits});
      expect_problem_if(kernel.name.starts_with("racy_"), report, "data race");
      if (report && report->other) {
        EXPECT_TRUE(report->site.workgroup != report->other->workgroup ||
                    report->site.work_item != report->other->work_item);
      }
    }
  }
}

TEST(WaitCheck, FindsExactlyTheHastyKernels) {
  for (const auto& file : code_objects_in(WAIT_KERNEL_DIR)) {
    const isa::CodeObject code(file);
    BareGpu gpu(file);
    for (const isa::Kernel& kernel : code.kernels()) {
      SCOPED_TRACE(kernel.name + " on " + code.target());
      std::vector<int> data(1);
      sim::checks::WaitCheck waits;
      const auto report = gpu.run(gpu.launch(kernel.name, {1, 1, 1}, {1, 1, 1}, {gpu.place(data)}), {&waits});
      expect_problem_if(kernel.name.starts_with("hasty_"), report, "before its load has been waited for");
    }
  }
}

TEST(Heap, SaysWhereAnAddressIs) {
  Heap heap;
  heap.add(0x10000000, 100);
  heap.add(0x10002000, 1);
  heap.hold(0x10002000);
  EXPECT_EQ(heap.whereabouts(0x10000064), "just past the end of an allocation of 100 bytes at 0x10000000");
  EXPECT_EQ(heap.whereabouts(0x1000006c), "8 bytes past the end of an allocation of 100 bytes at 0x10000000");
  EXPECT_EQ(heap.whereabouts(0x0fffffff), "1 byte before an allocation of 100 bytes at 0x10000000");
  EXPECT_EQ(heap.whereabouts(0x10002000),
            "0 bytes into an allocation of 1 byte at 0x10002000 that has been freed");
  EXPECT_EQ(heap.whereabouts(8), "at or near a null pointer");
  EXPECT_THAT(heap.whereabouts(0x50000000), HasSubstr("near no allocation"));
}

TEST(Heap, HoldsWhatIsFreedUpToALimit) {
  constexpr uint64_t kGib = 1 << 30;
  Heap heap;
  for (uint64_t block = 1; block <= 3; ++block) heap.add(block * kGib, 100 << 20);
  heap.add(4 * kGib, kGib);
  EXPECT_THAT(heap.hold(kGib), IsEmpty());
  EXPECT_THAT(heap.hold(2 * kGib), IsEmpty());
  EXPECT_THAT(heap.hold(4 * kGib), ElementsAre(4 * kGib));
  EXPECT_THAT(heap.hold(3 * kGib), ElementsAre(kGib));
  EXPECT_THAT(heap.let_go_of_all(), ElementsAre(2 * kGib, 3 * kGib));

  heap.add(kGib + 4096, 8);
  EXPECT_EQ(heap.holding(kGib), nullptr);
  EXPECT_EQ(heap.holding(kGib + 4096)->state, Heap::Block::State::kLive);
}

TEST(Report, IsGivenEvenIfTheCodeObjectIsDamaged) {
  sim::checks::LoadedCode code;
  code.add({.address = 0x1000, .size = 0x1000, .shift = 0x1000, .image = std::vector<std::byte>(100)});
  EXPECT_THAT(
      sim::checks::report_text({"it failed", {0x1100, "s_trap 2", {1, 2, 3}, {4, 5, 6}}}, 0x1040, code, {}),
      AllOf(HasSubstr("it failed\n"), HasSubstr("cannot read a code object"), HasSubstr("at 0x1040"),
            HasSubstr("(1, 2, 3)"), HasSubstr("(4, 5, 6)"), HasSubstr("s_trap 2")));
}

}  // namespace
}  // namespace aqlprof::test
