#include "profiler/decode/matching.h"

#include <algorithm>
#include <array>

namespace aqlprof::decode {
namespace {

// Beyond this many doubts in a row, the likeliest reading of each is taken.
constexpr int kNestedDoubts = 4;

bool is_interruption(StepKind kind) {
  return kind == StepKind::kTrap || kind == StepKind::kResume || kind == StepKind::kGap;
}

class Readings {
 public:
  // The likeliest comes first.
  Readings(const Line& line, std::span<const Step> steps) {
    const Footprint& footprint = line.footprint;
    const StepKind kind = steps[0].kind;
    const StepKind next = steps.size() > 1 ? steps[1].kind : StepKind::kGap;
    const bool is_own = footprint.accepts(kind);
    if (!is_own && is_interruption(kind)) return;
    if (footprint.has_release && kind == StepKind::kMessage && next == StepKind::kImmediate) {
      add(Reading::kWithRelease);
    }
    if (is_own || (footprint.may_be_skipped && kind == StepKind::kImmediate)) add(Reading::kOwn);
    if (footprint.presence == Footprint::Presence::kSometimes ||
        (footprint.presence == Footprint::Presence::kUsually && !is_own)) {
      add(Reading::kAbsent);
    }
    if (!is_own && next != StepKind::kUnknown && footprint.accepts(next) &&
        std::max(kind, next) < StepKind::kTrap) {
      const Line* second = line_after(line, next);
      if (second != nullptr && second->footprint.accepts(kind) &&
          second->footprint.flow < Footprint::Flow::kIndirect)
        add(Reading::kSwapped);
    }
  }

  std::span<const Reading> all() const { return std::span(readings_).first(count_); }

 private:
  void add(Reading reading) { readings_[count_++] = reading; }

  std::array<Reading, 4> readings_{};
  std::size_t count_ = 0;
};

struct Cursor {
  const Line* line;
  std::span<const Step> steps;
};

Cursor advanced(const Cursor& at, Reading reading) {
  const Line& line = *at.line;
  switch (reading) {
    case Reading::kAbsent:
      return {successor(line, false), at.steps};
    case Reading::kWithRelease:
      return {successor(line, false), at.steps.subspan(2)};
    case Reading::kSwapped:
      return {line_after(*line_after(line, at.steps[1].kind), at.steps[0].kind), at.steps.subspan(2)};
    default:
      return {line_after(line, at.steps[0].kind), at.steps.subspan(1)};
  }
}

// How many of the steps remain when the best way through them meets one that does not fit.
std::size_t unexplained(Cursor at, int doubts) {
  while (!at.steps.empty() && at.line != nullptr) {
    if (is_interruption(at.steps[0].kind)) return 0;
    const Readings readings(*at.line, at.steps);
    if (readings.all().empty()) return at.steps.size();
    if (at.line->footprint.flow == Footprint::Flow::kIndirect) return 0;
    if (readings.all().size() > 1 && doubts > 0) {
      std::size_t fewest = at.steps.size();
      for (const Reading reading : readings.all()) {
        if (fewest != 0) fewest = std::min(fewest, unexplained(advanced(at, reading), doubts - 1));
      }
      return fewest;
    }
    at = advanced(at, readings.all()[0]);
  }
  return !at.steps.empty() && at.steps[0].kind == StepKind::kEnd ? 0 : at.steps.size();
}

}  // namespace

std::optional<Reading> best_reading(const Line& line, std::span<const Step> steps) {
  const Readings readings(line, steps);
  if (readings.all().empty()) return std::nullopt;
  Reading best = readings.all()[0];
  if (readings.all().size() == 1) return best;

  const Cursor at{&line, steps.first(std::min(steps.size(), kStepsAhead))};
  std::size_t fewest = SIZE_MAX;
  for (const Reading reading : readings.all()) {
    const std::size_t left = unexplained(advanced(at, reading), kNestedDoubts);
    if (left < fewest) best = reading;
    fewest = std::min(fewest, left);
    if (fewest == 0) break;
  }
  return best;
}

bool fits(const Line& line, std::span<const Step> steps) {
  // Of a wave that goes on, the last steps may still change.
  const bool is_whole = steps.size() <= kStepsAhead || steps.back().kind == StepKind::kEnd;
  Cursor at{&line, steps.first(steps.size() - (is_whole ? 0 : StepListener::kUnsettled))};
  while (at.steps.size() > kStepsAhead && at.line != nullptr &&
         at.line->footprint.flow != Footprint::Flow::kIndirect) {
    const std::optional<Reading> reading = reading_of(*at.line, at.steps);
    if (!reading) break;
    at = advanced(at, *reading);
  }
  return unexplained(at, kNestedDoubts) == 0;
}

}  // namespace aqlprof::decode
