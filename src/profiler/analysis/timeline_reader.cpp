#include "profiler/analysis/timeline_reader.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/readable.h"
#include "profiler/analysis/host_calls.h"

namespace aqlprof::analysis {
namespace {

constexpr uint64_t kTinyDispatch = 10'000;  // nanoseconds

std::vector<TimeSpent> longest_first(std::vector<TimeSpent> all) {
  std::sort(all.begin(), all.end(), [](const TimeSpent& a, const TimeSpent& b) {
    return std::tie(b.time, a.name) < std::tie(a.time, b.name);
  });
  return all;
}

template <class Number>
double known_if(bool is_known, Number value) {
  return is_known ? static_cast<double>(value) : metrics::kUndefined;
}

}  // namespace

class TimelineReader::Tally {
 public:
  void add(const Dispatch& dispatch) {
    if (!dispatch.matched) {
      ++left_out_;
      return;
    }
    const uint64_t duration = std::max(dispatch.end, dispatch.start) - dispatch.start;
    ++dispatches_;
    if (duration < kTinyDispatch) ++tiny_dispatches_;
    is_serialized_ = is_serialized_ || dispatch.ran_alone;
    if (duration > 0) {
      kernels_.add(dispatch.start, dispatch.end);
      reach(dispatch.start, dispatch.end);
    }
    if (dispatch.range == nullptr) return;
    TimeSpent& range = ranges_[dispatch.range];
    if (range.count == 0) range.name = *dispatch.range;
    range.add(static_cast<double>(duration));
  }

  void add(const results::Span& span) {
    is_traced_ = true;
    reach(span.start, span.end());
    if (span.kind == results::SpanKind::kHipRuntime) hip_.add(span);
    if (span.family() == results::Family::kHsa || span.kind == results::SpanKind::kAllocation) hsa_.add(span);
    if (span.kind != results::SpanKind::kCopy) return;
    copies_.add(span.start, span.end());
    copy_bytes_ += span.bytes;
    if (!span.pageable) return;
    pageable_.add(span.start, span.end());
    pageable_bytes_ += span.bytes;
  }

  // `process` is null if there is none.
  MeasuredTimeline measure(const results::Process* process) {
    const bool is_timed = process != nullptr && (!process->run->simulated || process->run->executed) &&
                          (!kernels_.empty() || dispatches_ + left_out_ + hip_.launches == 0);
    // HIP makes HSA calls inside its own, and on threads of its own.
    const bool has_hip = hip_.calls > 0;
    HostCalls& host = has_hip ? hip_ : hsa_;
    const bool has_calls = host.calls > 0;
    // The records do not say what was traced, so copies count as none only if no call asked for one.
    const bool has_copies = !copies_.empty() || (has_calls && host.copy_calls == 0);
    const bool has_sizes = has_copies && (copies_.empty() || copy_bytes_ > 0);
    const bool has_allocations = has_hip || hsa_.allocations > 0;
    const double wall_time = known_if(is_traced_, last_ - first_);

    MeasuredTimeline timeline;
    timeline.values = {
        {"wall_time", wall_time},
        {"kernel_time", known_if(is_timed, kernels_.covered())},
        {"copy_time", known_if(has_copies, copies_.covered())},
        {"idle_time", known_if(is_timed, wall_time - kernels_.covered_with(copies_))},
        {"wait_time", known_if(has_calls, host.waiting.covered())},
        {"launch_time", known_if(has_hip, host.launching.covered())},
        {"copy_call_time", known_if(has_calls, host.copying.covered())},
        {"allocation_time", known_if(has_allocations, host.allocating.covered())},
        {"dispatches", known_if(process != nullptr, dispatches_)},
        {"tiny_dispatches", known_if(is_timed, tiny_dispatches_)},
        {"launches", known_if(has_hip, host.launches)},
        {"waited_launches", known_if(has_hip, host.waited_launches)},
        {"relaunch_time", known_if(has_hip, host.relaunch_time)},
        {"copy_bytes", known_if(has_sizes, copy_bytes_)},
        {"pageable_bytes", known_if(has_sizes, pageable_bytes_)},
        {"pageable_time", known_if(has_sizes, pageable_.covered())},
        {"allocations", known_if(has_allocations, host.allocations)},
        {"reallocations", known_if(has_allocations, host.reallocations)},
    };
    if (process == nullptr) return timeline;

    timeline.process = process->label;
    timeline.is_fully_traced = is_timed && has_calls && (has_copies || hsa_.allocations > 0);
    timeline.calls = longest_first(host.by_function());
    for (const auto& entry : ranges_) timeline.ranges.push_back(entry.second);
    timeline.ranges = longest_first(std::move(timeline.ranges));
    for (TimeSpent& range : timeline.ranges) range.time = known_if(is_timed, range.time);
    if (is_traced_) timeline.caveats = caveats(*process->run, has_copies);
    return timeline;
  }

 private:
  void reach(uint64_t start, uint64_t end) {
    first_ = std::min(first_, start);
    last_ = std::max(last_, end);
  }

  std::vector<std::string> caveats(const results::Run& run, bool has_copies) const {
    std::vector<std::string> all;
    if (run.simulated) {
      all.emplace_back(
          "The GPU is simulated: the host's times include the simulator's own work, so these shares are not "
          "those of a real GPU.");
    }
    if (is_serialized_)
      all.emplace_back(
          "Counters or thread traces were collected too, which adds to the time between kernels.");
    if (dispatches_ + left_out_ == 0 && hip_.launches > 0)
      all.emplace_back("Kernels were launched, but none was recorded, so the GPU's time is unknown.");
    if (!has_copies) all.emplace_back("No copy was recorded, so any time in copies counts as idle.");
    if (left_out_ > 0)
      all.push_back(counted(left_out_, "dispatch is", "dispatches are") +
                    " left out, since the passes differ.");
    return all;
  }

  bool is_traced_ = false;
  bool is_serialized_ = false;
  uint64_t first_ = UINT64_MAX;
  uint64_t last_ = 0;
  uint64_t dispatches_ = 0;
  uint64_t tiny_dispatches_ = 0;
  uint64_t left_out_ = 0;
  uint64_t copy_bytes_ = 0;
  uint64_t pageable_bytes_ = 0;
  Stretches kernels_, copies_, pageable_;
  HostCalls hip_, hsa_;
  std::unordered_map<const std::string*, TimeSpent> ranges_;  // the results hold each name once
};

TimelineReader::TimelineReader() = default;
TimelineReader::~TimelineReader() = default;

void TimelineReader::add(const results::Row& row) {
  add(*row.device.process, {row.dispatch.start, row.dispatch.end, row.range,
                            row.is_counted() || !row.traces.empty(), row.matched});
}

void TimelineReader::add(const results::Process& process, const Dispatch& dispatch) {
  tally_of(process).add(dispatch);
}

void TimelineReader::add(const results::Span& span) { tally_of(span.process).add(span); }

TimelineReader::Tally& TimelineReader::tally_of(const results::Process& process) {
  if (process_ != &process) {
    if (tally_) timelines_.push_back(tally_->measure(process_));
    process_ = &process;
    tally_ = std::make_unique<Tally>();
  }
  return *tally_;
}

std::vector<MeasuredTimeline> TimelineReader::finish(bool knows_pageable) {
  if (tally_) timelines_.push_back(tally_->measure(process_));
  tally_.reset();
  process_ = nullptr;
  for (MeasuredTimeline& timeline : timelines_) {
    auto& values = timeline.values;
    if (!knows_pageable && values["copy_bytes"] > 0 && values["pageable_bytes"] == 0)
      values["pageable_bytes"] = values["pageable_time"] = metrics::kUndefined;
  }
  return std::exchange(timelines_, {});
}

MeasuredTimeline TimelineReader::unknown() { return Tally().measure(nullptr); }

}  // namespace aqlprof::analysis
