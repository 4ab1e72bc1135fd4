// The steps that an instruction leaves in a trace.
#pragma once

#include <cstdint>
#include <string_view>

#include "profiler/decode/steps.h"

namespace aqlprof::decode {

struct Footprint {
  enum class Flow : std::uint8_t {
    kOnward,
    kBranch,    // to its offset, if the step says that it was taken
    kDirect,    // to its offset
    kIndirect,  // to the address that the step gives
    kEnd,
  };
  enum class Presence : std::uint8_t {
    kAlways,
    kUsually,    // it has the next step, if that is of its kind
    kSometimes,  // only the steps that follow can tell whether it has one
    kNever,
  };

  std::uint32_t kinds = 0;  // a bit for each StepKind that it may have
  Flow flow = Flow::kOnward;
  Presence presence = Presence::kAlways;
  bool may_be_skipped = false;  // with no lane active; it then shows as an immediate
  bool has_release = false;     // a barrier may show twice: as a message, then as an immediate

  bool accepts(StepKind kind) const { return (kinds >> static_cast<int>(kind) & 1) != 0; }
};

// For an instruction's text.
Footprint footprint_of(std::string_view instruction);

}  // namespace aqlprof::decode
