// What a wave did, as far as its tokens tell: they give the kind and time of each instruction, but no
// address.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "profiler/decode/waves.h"

namespace aqlprof::decode {

// Up to kRayTrace, the numbers are those of ROCprof Compute Viewer.
enum class StepKind : std::uint8_t {
  kUnknown,  // on gfx9 the kind comes in a later token
  kSmem,
  kSalu,
  kVmem,
  kFlat,
  kLds,
  kValu,
  kTaken,
  kNotTaken,
  kImmediate,
  kTrap,
  kMessage,
  kRayTrace,
  kBarrier,
  kJump,    // to an address in a register
  kResume,  // after a trap handler; no instruction
  kGap,     // tokens are missing here
  kEnd,
};

struct Step {
  StepKind kind;
  std::uint32_t cycles;  // for which it kept its unit busy
  std::uint64_t ready;   // when the wave began to wait for the unit; `issue` if it did not have to
  std::uint64_t issue;
  std::uint64_t address = 0;  // where the wave went on after a jump or a trap, if the trace says
};

// A wave on a SIMD that was traced in detail.
struct TracedWave {
  static constexpr std::size_t kMost = 128;  // at once

  std::size_t number = 0;  // below kMost, and unique among the waves that run
  Place place{};
  std::uint64_t start = 0;
  bool has_start = false;   // otherwise it was already running, and `start` is the time of its first step
  std::uint64_t entry = 0;  // the address of its kernel, or 0 if the trace does not say
  std::vector<Step> steps;  // those that have not been taken away yet
};

class StepListener {
 public:
  // A listener leaves at least this many steps of a running wave, since later tokens complete them.
  static constexpr std::size_t kUnsettled = 16;

  virtual ~StepListener() = default;

  // For every wave of the engine, in order of time.
  virtual void launch(const Place&, std::uint64_t time, std::uint64_t entry) = 0;
  virtual void retire(const Place&, std::uint64_t time) = 0;

  // Removes the steps that it has dealt with from the front.
  virtual void take(TracedWave& wave, bool is_last) = 0;
};

struct StepOptions {
  StepListener* listener = nullptr;
  std::uint32_t cu = 0;  // the one traced in detail, for data with no header
};

}  // namespace aqlprof::decode
