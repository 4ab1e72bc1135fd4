// Decides which instruction a step belongs to. Most steps fit in one way only; for the rest, those that
// follow decide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "profiler/decode/program.h"
#include "profiler/decode/steps.h"

namespace aqlprof::decode {

enum class Reading : std::uint8_t {
  kWithRelease,  // the instruction has this step and the next
  kOwn,          // it has this step
  kAbsent,       // it has none
  kSwapped,  // it has the next, and the instruction after it has this one: units report with unequal delays
};

// No more steps than these are looked at.
inline constexpr std::size_t kStepsAhead = 48;

std::optional<Reading> best_reading(const Line& line, std::span<const Step> steps);

inline std::optional<Reading> reading_of(const Line& line, std::span<const Step> steps) {
  const Footprint& footprint = line.footprint;
  const bool is_plain = footprint.presence != Footprint::Presence::kSometimes && !footprint.has_release;
  return is_plain && footprint.accepts(steps[0].kind) ? Reading::kOwn : best_reading(line, steps);
}

// Where the code goes after an instruction that had a step of this kind. Null if it ends or does not say.
inline const Line* line_after(const Line& line, StepKind kind) {
  using Flow = Footprint::Flow;
  const Flow flow = line.footprint.flow;
  if (flow == Flow::kIndirect || flow == Flow::kEnd) return nullptr;
  return successor(line, flow == Flow::kDirect || (flow == Flow::kBranch && kind == StepKind::kTaken));
}

// Whether the steps are those of the code from this line on, as far as that can be told without addresses.
bool fits(const Line& line, std::span<const Step> steps);

}  // namespace aqlprof::decode
