// What the hardware counts, and where.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace aqlprof::metrics {

// The values are those of the library's aqlprofile_accumulation_type_t.
enum class Accumulation : uint32_t { kNone, kLowRes, kHighRes };

// One event on one instance of a block: the fields of an aqlprofile_pmc_event_t.
struct Event {
  uint32_t block = 0;
  uint32_t instance = 0;
  uint32_t id = 0;
  Accumulation accumulation = Accumulation::kNone;

  auto operator<=>(const Event&) const = default;
};

// One event on every instance of a block, or on one.
struct Counter {
  uint32_t block = 0;
  uint32_t id = 0;
  Accumulation accumulation = Accumulation::kNone;
  std::optional<uint32_t> instance;
  // An event that must be in the slot before this one, where the library has no flag to say so.
  std::optional<uint32_t> source;

  auto operator<=>(const Counter&) const = default;
};

// In the order of the library's dimension ids.
enum Dimension : uint8_t { kXcc, kAid, kShaderEngine, kShaderArray, kWgp, kInstance, kDimensionCount };

// Formulas may name this dimension, but no place has it.
inline constexpr Dimension kAgent = kDimensionCount;

inline constexpr std::array<std::string_view, kDimensionCount> kDimensionNames = {
    "XCC", "AID", "SHADER_ENGINE", "SHADER_ARRAY", "WGP", "INSTANCE"};

// A place in the GPU, indexed by Dimension.
using Coordinates = std::array<int32_t, kDimensionCount>;
inline constexpr int32_t kAbsent = -1;
inline constexpr Coordinates kNowhere = {kAbsent, kAbsent, kAbsent, kAbsent, kAbsent, kAbsent};

// What one raw value stands for.
struct Sample {
  Event event;
  Coordinates place = kNowhere;
  uint32_t pass = 0;
};

}  // namespace aqlprof::metrics
