// What the program aqlprof-known-launch runs, and so what a GPU must report.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace aqlprof::selftest {

// `generation` is a target's major version: 9 for gfx90a.
constexpr uint32_t wave_size(uint32_t generation) { return generation >= 10 ? 32 : 64; }

struct Launch {
  uint32_t workgroups;
  uint16_t workgroup_size;

  constexpr uint64_t waves(uint32_t generation) const {
    return uint64_t{workgroups} * ((workgroup_size + wave_size(generation) - 1) / wave_size(generation));
  }
};

// Enough to reach every engine; then few, which shows counts that were left over; then partly filled waves.
inline constexpr std::array<Launch, 3> kLaunches = {{{256, 256}, {1, 64}, {11, 80}}};

// What each wave runs when the program is asked for `instructions`, and the counter of each kind.
struct KnownInstructions {
  const char* counter;
  uint32_t count;
};
inline constexpr std::array<KnownInstructions, 3> kInstructions = {
    {{"SQ_INSTS_VALU", 11}, {"SQ_INSTS_SALU", 7}, {"SQ_INSTS_LDS", 3}}};

// After this long the program dies of SIGALRM.
inline constexpr unsigned kPatienceSeconds = 60;

// Starts the line of its output that names the runtime's file.
inline constexpr std::string_view kRuntimeLabel = "HSA runtime: ";

}  // namespace aqlprof::selftest
