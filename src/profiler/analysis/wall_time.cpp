#include "profiler/analysis/wall_time.h"

#include <algorithm>
#include <cmath>

#include "profiler/analysis/findings.h"
#include "profiler/analysis/timeline_reader.h"

namespace aqlprof::analysis {
namespace {

WallTime wall_time_of(const MeasuredTimeline& timeline, const Rules& rules) {
  Program program(rules, timeline.values);
  program.run({}, {});
  WallTime result{.process = timeline.process,
                  .time = timeline.values.at("wall_time"),
                  .calls = timeline.calls,
                  .ranges = timeline.ranges,
                  .caveats = timeline.caveats};
  for (const FigureRule& rule : rules.figures) {
    const double value = program.value(program[rule.name]);
    if (!metrics::is_undefined(value)) result.figures.push_back({rule.name, rule.title, rule.unit, value});
  }
  for (const char* name :
       {"kernel_time", "copy_time", "idle_time", "wait_time", "launch_time", "allocation_time"}) {
    if (const Figure* part = named(result.figures, name)) result.parts.push_back(*part);
  }
  for (const FindingRule& rule : rules.findings) {
    const double holds = program.value(program[rule.when]);
    if (metrics::is_undefined(holds)) result.unchecked.push_back(rule.title);
    if (std::abs(holds) > 0) add_finding(result.findings, program, rule, program.value(program[rule.cost]));
  }
  return result;
}

}  // namespace

std::vector<WallTime> analyze_wall_time(const Workload& workload, const Rules& rules) {
  const Rules own{.figures = rules.timeline_figures, .findings = rules.timeline_findings};
  if (workload.timelines.empty()) return {wall_time_of(TimelineReader::unknown(), own)};
  std::vector<WallTime> all;
  all.reserve(workload.timelines.size());
  for (const MeasuredTimeline& timeline : workload.timelines) all.push_back(wall_time_of(timeline, own));
  std::stable_sort(all.begin(), all.end(),
                   [](const WallTime& a, const WallTime& b) { return is_greater(a.time, b.time); });
  return all;
}

}  // namespace aqlprof::analysis
