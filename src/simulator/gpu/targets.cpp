#include "simulator/gpu/targets.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>
#include <string>

namespace aqlprof::sim::gpu {

const Target& find_target(std::string_view name) {
  using enum Generation;
  static constexpr auto kTargets = std::to_array<Target>({
      {"gfx900 gfx906 gfx909 gfx90c", kGfx9, "gc_9_0", "athub_1_0", 157},
      {"gfx908", kGfx9, "gc_9_0", "athub_1_0", 158},
      {"gfx902", kGfx9, "gc_9_1", "athub_1_0", 157},
      {"gfx904", kGfx9, "gc_9_2_1", "athub_1_0", 157},
      {"gfx90a", kGfx9, "gc_9_4_2", "athub_1_0", 185},
      {"gfx940 gfx941 gfx942", kGfx9, "gc_9_4_3", "athub_1_8_0", 184},
      {"gfx950", kGfx9, "gc_9_4_3", "athub_1_8_0", 200},
      {"gfx1010 gfx1011 gfx1012 gfx1013", kGfx10, "gc_10_1_0", "", 1, 1},
      {"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", kGfx10, "gc_10_3_0", "", 1, 2},
      {"gfx1100 gfx1102 gfx1103", kGfx11, "gc_11_0_0", "", 1, 3, true},
      {"gfx1101", kGfx11, "gc_11_0_3", "", 1, 3, true},
      {"gfx1150 gfx1151 gfx1152 gfx1153", kGfx11, "gc_11_5_0", "", 1, 3},
      {"gfx1200 gfx1201", kGfx12, "gc_12_0_0", "athub_4_1_0", 1, 4},
  });
  for (const Target& target : kTargets) {
    if (fmt::format(" {} ", target.names).find(fmt::format(" {} ", name)) != std::string::npos) return target;
  }
  throw std::invalid_argument(fmt::format("the simulator has no model of target {}", name));
}

}  // namespace aqlprof::sim::gpu
