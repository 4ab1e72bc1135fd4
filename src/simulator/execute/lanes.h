// A value for each lane of a wave.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

// Marks a function whose loops over lanes are to become the host's vector instructions.
#ifdef __x86_64__
#define AQLPROF_VECTORISED [[gnu::target("avx2,fma,bmi2,popcnt"), gnu::flatten]]
#else
#define AQLPROF_VECTORISED [[gnu::flatten]]
#endif

namespace aqlprof::sim::execute {

inline constexpr uint32_t kMostLanes = 64;

template <typename T>
struct alignas(64) Lanes : std::array<T, kMostLanes> {};

// One vector register.
using Row = Lanes<uint32_t>;

// All lanes of a wave of 32 or 64, active or not. No lane may depend on what another writes.
template <typename Body>
void for_lanes(uint32_t wave_size, Body body) {
  for (size_t first = 0; first < wave_size; first += 32) {
#ifdef __clang__
#pragma clang loop interleave_count(1)
#else
#pragma GCC ivdep
#endif
    for (size_t lane = 0; lane < 32; ++lane) body(first + lane);
  }
}

// The lanes of a mask, from the lowest up.
template <typename Body>
void for_active(uint64_t lanes, Body body) {
  for (; lanes != 0; lanes &= lanes - 1) body(static_cast<uint32_t>(std::countr_zero(lanes)));
}

inline bool has_lane(uint64_t lanes, uint32_t lane) { return (lanes >> lane & 1) != 0; }

// Between a mask and a row of ones and zeros.
void spread_mask(uint64_t mask, Row& row);
uint64_t gather_mask(const Row& row, uint32_t wave_size);

// Copies the lanes of the mask.
void blend(Row& to, const Row& from, uint64_t lanes);

}  // namespace aqlprof::sim::execute
