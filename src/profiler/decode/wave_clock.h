// Gives a wave's steps the times of rocprofv3's statistics.
#pragma once

#include <algorithm>
#include <cstdint>

#include "profiler/decode/paths.h"

namespace aqlprof::decode {

class WaveClock {
 public:
  WaveClock() = default;
  WaveClock(std::uint64_t start, bool is_gfx9) : latest_end_(start), is_gfx9_(is_gfx9) {}

  // `next` is null at the end of what is known.
  [[gnu::always_inline]] Execution time(const Line& line, const Step& step, const Step* next) {
    const std::uint64_t free = std::min(last_end_, step.issue);
    Execution run{.line = &line, .kind = step.kind, .start = step.ready, .issue = step.issue};
    std::uint64_t end = step.issue + step.cycles;
    const bool waits = step.kind == StepKind::kImmediate || step.kind == StepKind::kBarrier;
    if (waits || step.kind == StepKind::kEnd) {
      run.start = free;
    } else if (is_gfx9_ && last_end_ != kNone) {
      run.start = std::max(run.start, free);
    }
    run.stall = step.kind == StepKind::kEnd ? 0 : (is_gfx9_ && waits ? end : step.issue) - run.start;
    if (next != nullptr && step.kind == StepKind::kBarrier) {
      end = std::max(end, next->ready - (next->ready < next->issue ? 1 : 0));
    } else if (next != nullptr && is_gfx9_ && next->kind != StepKind::kEnd) {
      end = std::min(end, std::max(next->issue, step.issue + 4));
    }
    return finish(run, end);
  }

  // An instruction with no token of its own waited until the next began.
  Execution time_absent(const Line& line, const Step& next) {
    const std::uint64_t start = std::min(last_end_, next.ready);
    const bool next_waits = next.kind == StepKind::kImmediate || next.kind == StepKind::kEnd;
    const std::uint64_t end = next_waits ? std::min(start + 1, next.issue) : next.ready;
    return finish(
        {.line = &line, .kind = StepKind::kImmediate, .has_token = false, .start = start, .issue = start},
        end);
  }

  // Time in a trap handler, or on a lost path, is charged to no instruction.
  void skip_to(std::uint64_t time) { last_end_ = latest_end_ = time; }

 private:
  static constexpr std::uint64_t kNone = UINT64_MAX;

  Execution finish(Execution run, std::uint64_t end) {
    run.latency = end - run.start;
    run.idle = std::max(run.start, latest_end_) - latest_end_;
    last_end_ = end;
    latest_end_ = std::max(latest_end_, end);
    return run;
  }

  std::uint64_t last_end_ = kNone;
  std::uint64_t latest_end_ = 0;
  bool is_gfx9_ = false;
};

}  // namespace aqlprof::decode
