#include "simulator/gpu/targets.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace aqlprof::sim::gpu {

const Target& find_target(std::string_view name) {
  using enum Generation;
  using enum Design;
  // The first that matches is taken.
  static constexpr auto kTargets = std::to_array<Target>({
      {"gfx902", kGfx9, kVega, "gc_9_1", "athub_1_0", 157},
      {"gfx904", kGfx9, kVega, "gc_9_2_1", "athub_1_0", 157},
      {"gfx906", kGfx9, kVega20, "gc_9_0", "athub_1_0", 157},
      {"gfx908", kGfx9, kCdna1, "gc_9_0", "athub_1_0", 158},
      {"gfx90a", kGfx9, kCdna2, "gc_9_4_2", "athub_1_0", 185},
      {"gfx90?", kGfx9, kVega, "gc_9_0", "athub_1_0", 157},
      {"gfx94?", kGfx9, kCdna3, "gc_9_4_3", "athub_1_8_0", 184},
      {"gfx95?", kGfx9, kCdna4, "gc_9_4_3", "athub_1_8_0", 200},
      {"gfx101?", kGfx10, kRdna1, "gc_10_1_0", "", 1, 1},
      {"gfx103?", kGfx10, kRdna2, "gc_10_3_0", "", 1, 2},
      {"gfx1101", kGfx11, kRdna3, "gc_11_0_3", "", 1, 3, true},
      {"gfx110?", kGfx11, kRdna3, "gc_11_0_0", "", 1, 3, true},
      {"gfx115?", kGfx11, kRdna3, "gc_11_5_0", "", 1, 3},
      {"gfx117?", kGfx11, kRdna3, "gc_11_0_0", "", 1, 3},
      {"gfx120?", kGfx12, kRdna4, "gc_12_0_0", "athub_4_1_0", 1, 4},
  });
  const auto fits = [](char wanted, char given) { return wanted == given || wanted == '?'; };
  for (const Target& target : kTargets) {
    if (std::ranges::equal(target.name, name, fits)) return target;
  }
  throw std::invalid_argument(fmt::format("the simulator has no model of target {}", name));
}

}  // namespace aqlprof::sim::gpu
