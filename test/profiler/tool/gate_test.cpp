// When collection is on.
#include "profiler/tool/host/gate.h"

#include <gtest/gtest.h>

#include <string>

namespace aqlprof::test {
namespace {

// `steps` has p for a pause and r for a resume. The answer has # where the gate is open after one.
std::string after(const records::HostJob& job, const std::string& steps) {
  tool::Gate gate(job, 0);
  std::string open;
  for (const char step : steps) {
    step == 'p' ? gate.pause() : gate.resume();
    open += gate.is_open(0) ? '#' : '.';
  }
  return open;
}

std::string over_time(std::vector<records::Period> periods) {
  const records::HostJob job{.periods = std::move(periods)};
  const tool::Gate gate(job, 100);
  std::string open;
  for (uint64_t now = 100; now < 112; ++now) open += gate.is_open(now) ? '#' : '.';
  return open;
}

TEST(Gate, PausesNestOnlyIfAsked) {
  EXPECT_EQ(after({}, "pprrp"), "..##.");
  EXPECT_EQ(after({.start_paused = true}, "prrpp"), ".##..");
  EXPECT_EQ(after({.nest_pauses = true}, "rpprr"), "#...#");
  EXPECT_EQ(after({.start_paused = true, .nest_pauses = true}, "prrpp"), ".###.");
}

TEST(Gate, PeriodsFollowEachOther) {
  EXPECT_EQ(over_time({}), "############");
  EXPECT_EQ(over_time({{1, 2, 2}, {3, 1, 1}}), ".##.##...#..");
  EXPECT_EQ(over_time({{0, 0, 0}, {2, 1, 0}}), "..#..#..#..#");
  EXPECT_EQ(over_time({{2, UINT64_MAX, 5}}), "..##########");
}

}  // namespace
}  // namespace aqlprof::test
