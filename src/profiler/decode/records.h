// What a thread trace holds. Times are shader-clock cycles since the start of the trace.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/readable.h"

namespace aqlprof::decode {

enum class Generation : std::uint8_t { kGfx9 = 9, kGfx10, kGfx11, kGfx12 };

inline std::string name_of(Generation generation) {
  return "gfx" + std::to_string(static_cast<int>(generation));
}

// A wave whose start and end are both in the trace.
struct Wave {
  std::uint32_t sa;  // shader array
  std::uint32_t cu;  // CU on gfx9, WGP later; numbered through all the arrays of the engine
  std::uint32_t simd;
  std::uint32_t slot;
  std::uint64_t start;
  std::uint64_t end;

  bool operator==(const Wave&) const = default;
};

enum class InstructionClass : std::uint8_t {
  kValu,
  kMatrix,
  kSalu,
  kSmem,
  kVmem,
  kFlat,
  kLds,
  kBranch,
  kMessage,
  kImmediate,  // waits, no-ops and others that need no execution unit
  kOther,
};
inline constexpr std::array<std::string_view, 11> kInstructionClassNames = {
    "valu", "matrix", "salu", "smem", "vmem", "flat", "lds", "branch", "message", "immediate", "other"};

enum class MarkerKind : std::uint8_t {
  kSignature,         // the profiler's mark at the start of a trace
  kCodeObjectLoad,    // value: the id; also address, size and from_start
  kCodeObjectUnload,  // value: the id
  kRealTime,          // value: the real-time clock
  kClockFrequency,    // value: of the real-time clock, in Hz
  kCounterInterval,   // value: cycles between samples of the counters inside the trace
  kUser,              // value and channel, as given to the v1 API
  kUserData,          // value: a word that follows no known form; channel: the number of its register
};
inline constexpr std::array<std::string_view, 8> kMarkerKindNames = {
    "signature", "code_object_load", "code_object_unload", "real_time", "clock_frequency", "counter_interval",
    "user",      "user_data"};

struct Marker {
  MarkerKind kind;
  std::uint64_t time = 0;
  std::uint64_t value = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint32_t channel = 0;
  bool from_start = false;  // loaded before the trace began

  bool operator==(const Marker&) const = default;
};

// What four of the counters inside a gfx9 trace counted on one CU, since its last sample.
struct CounterSample {
  std::uint64_t time;
  std::uint32_t cu;
  std::uint32_t first;  // the position of the first among the counters that were asked for
  std::array<std::uint32_t, 4> values;

  bool operator==(const CounterSample&) const = default;
};

enum class NoticeKind : std::uint8_t {
  kLostData,   // the GPU says that it dropped tokens
  kTruncated,  // the data ends too early
  kCorrupt,    // the data is not what a GPU writes
};
inline constexpr std::array<std::string_view, 3> kNoticeKindNames = {"lost_data", "truncated", "corrupt"};

struct Notice {
  NoticeKind kind;
  std::uint64_t offset;  // in bytes, from the start of the data
  std::uint64_t time;
  std::string cause;

  bool operator==(const Notice&) const = default;
};

// Totals, in constant space.
struct Summary {
  std::optional<Generation> generation;  // unknown only if there was too little data
  std::optional<std::uint32_t> engine;   // only the gfx9 prefix names it
  std::uint64_t bytes = 0;
  std::uint64_t cycles = 0;  // the time of the last token

  std::uint64_t waves = 0;
  std::uint64_t waves_without_start = 0;
  std::uint64_t waves_without_end = 0;
  std::uint64_t peak_waves = 0;   // in flight at once
  std::uint64_t first_start = 0;  // this and the next four cover `waves` only
  std::uint64_t last_end = 0;
  std::uint64_t shortest_wave = 0;
  std::uint64_t longest_wave = 0;
  std::uint64_t wave_cycles = 0;  // the sum of their lifetimes

  // Indexed by the enumerations. Instructions are those of the SIMDs that were traced in detail.
  std::array<std::uint64_t, kInstructionClassNames.size()> instructions{};
  std::array<std::uint64_t, kMarkerKindNames.size()> markers{};
  std::array<std::uint64_t, kNoticeKindNames.size()> notices{};
  std::uint64_t counter_samples = 0;

  bool operator==(const Summary&) const = default;
};

// Receives each record once it is complete. Override what you need.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void wave(const Wave&) {}  // in order of end time
  virtual void occupancy(std::uint64_t /*time*/, std::uint32_t /*waves_in_flight*/) {}  // at each change
  virtual void marker(const Marker&) {}
  virtual void counters(const CounterSample&) {}
  virtual void notice(const Notice&) {}
};

}  // namespace aqlprof::decode
