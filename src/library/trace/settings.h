// The parameters of a thread trace, checked and given names.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "library/hw/chip.h"

namespace aqlprof::trace {

// The numbers that the ABI gives to parameters.
enum ParameterName : uint32_t {
  kTargetCu = 0,
  kVmidMask = 1,
  kRawMask = 2,
  kRawTokenMask = 3,
  kRawTokenMask2 = 4,
  kEngineMask = 5,
  kSampleRate = 6,
  kConcurrent = 7,
  kSimdSelection = 8,
  kOccupancyOnly = 9,
  kBufferSize = 10,
  kBufferSizeHigh = 11,
  kTimestamps = 12,
  kBufferCount = 13,
  kCounterCuMask = 240,
  kCounterPeriod = 241,
  kCounter = 242,
};

struct Parameter {
  uint32_t name, value;
};

constexpr uint32_t kMaxParameters = 4096;
constexpr uint32_t kMaxBuffers = 64;

// The two APIs know different parameters.
enum class Api { kVendorExtension, kAqlprofile };

struct TracedCounter {
  uint32_t event, simd_mask;
};

struct Settings {
  uint32_t target_cu = 0;  // a WGP, on chips that have them
  uint32_t simd = 0xF;
  std::optional<uint32_t> engine_mask;
  bool occupancy_only = false;
  bool timestamps = true;
  uint64_t buffer_bytes = 192 << 20;
  uint32_t buffer_count = 1;

  std::vector<TracedCounter> counters;
  uint32_t counter_cu_mask = UINT32_MAX;
  std::optional<uint32_t> counter_period;

  uint32_t vmid_mask = 0;
  bool concurrent = false;
  // Replace the computed register values, if none of the three is 0.
  uint32_t raw_mask = 0, raw_token_mask = 0, raw_token_mask2 = 0;
  bool has_raw_masks() const { return raw_mask != 0 && raw_token_mask != 0 && raw_token_mask2 != 0; }
};

// Throws, with the reason, if a parameter is unknown or the chip cannot honour it.
Settings read_settings(const hw::Chip& chip, Api api, std::span<const Parameter> parameters);

}  // namespace aqlprof::trace
