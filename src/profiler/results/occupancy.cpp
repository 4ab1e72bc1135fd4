#include "profiler/results/occupancy.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "profiler/results/results.h"

namespace aqlprof::results {

// From LLVM's AMDGPUBaseInfo.cpp, PAL's gfx9Device.cpp and gfx12Device.cpp, Mesa's ac_gpu_info.c and the
// kernel driver's kfd_queue.c.
struct ShaderLimits {
  std::string_view targets;
  uint32_t simds_per_cu;
  uint32_t waves_per_simd;
  uint32_t wave_size;  // that the next two are given for
  uint32_t vgprs;      // in each SIMD
  uint32_t vgpr_granule;
  bool shared_agprs;   // AGPRs come out of the same registers
  uint32_t sgprs;      // in each SIMD; 0 if every wave has its own
  uint32_t lds_bytes;  // in each CU
  uint32_t lds_granule;
};

namespace {

// clang-format off
constexpr ShaderLimits kShaderLimits[] = {
  {"gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c",        4, 10, 64,  256,  4, false, 800,  64 << 10,  512},
  {"gfx90a gfx940 gfx941 gfx942",                             4,  8, 64,  512,  8, true,  800,  64 << 10,  512},
  {"gfx950",                                                  4,  8, 64,  512,  8, true,  800, 160 << 10, 1280},
  {"gfx1010 gfx1011 gfx1012 gfx1013",                         2, 20, 32, 1024,  8, false,   0,  64 << 10,  512},
  {"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", 2, 16, 32, 1024, 16, false,   0,  64 << 10, 1024},
  {"gfx1102 gfx1103 gfx1150 gfx1152 gfx1153",                 2, 16, 32, 1024, 16, false,   0,  64 << 10, 1024},
  {"gfx1100 gfx1101 gfx1151 gfx1200 gfx1201",                 2, 16, 32, 1536, 24, false,   0,  64 << 10, 1024},
};
// clang-format on

// A workgroup of more than one wave holds a barrier.
constexpr uint64_t kBarriersPerCu = 16;

uint64_t divide_up(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

// How many users of `need` fit in `total`, when it is handed out in granules.
uint64_t how_many_fit(uint64_t total, uint64_t need, uint64_t granule) {
  return need == 0 ? UINT32_MAX : total / granule / divide_up(need, granule);
}

}  // namespace

const ShaderLimits* shader_limits(std::string_view target) {
  for (const ShaderLimits& limits : kShaderLimits) {
    if (fmt::format(" {} ", limits.targets).find(fmt::format(" {} ", target)) != std::string::npos) {
      return &limits;
    }
  }
  return nullptr;
}

std::optional<Occupancy> occupancy(const ShaderLimits& limits, const records::Kernel& kernel,
                                   const records::Dispatch& dispatch) {
  if (kernel.wave_size != 32 && kernel.wave_size != 64) return {};
  const uint64_t group_waves = divide_up(volume(dispatch.workgroup), kernel.wave_size);
  if (group_waves == 0) return {};

  // A workgroup stays on one CU, or in WGP mode on a pair.
  const uint64_t cus = kernel.wgp_mode ? 2 : 1;
  const uint64_t simds = cus * limits.simds_per_cu;
  const uint64_t slots = simds * limits.waves_per_simd;
  const auto groups_of = [&](uint64_t waves_per_simd) { return waves_per_simd * simds / group_waves; };

  // A wave64 on RDNA takes two physical registers for each of its own.
  const uint64_t vgprs =
      limits.shared_agprs ? kernel.vgprs + kernel.agprs : std::max(kernel.vgprs, kernel.agprs);
  const uint64_t physical_vgprs = vgprs * kernel.wave_size / limits.wave_size;
  const std::pair<uint64_t, std::string_view> bounds[] = {
      {group_waves == 1 ? slots : std::min(slots / group_waves, cus * kBarriersPerCu), "workgroup size"},
      {groups_of(how_many_fit(limits.vgprs, physical_vgprs, limits.vgpr_granule)), "VGPRs"},
      {groups_of(how_many_fit(limits.sgprs, limits.sgprs == 0 ? 0 : kernel.sgprs, 16)), "SGPRs"},
      {how_many_fit(cus * limits.lds_bytes, dispatch.lds_bytes, limits.lds_granule), "LDS"},
  };
  const auto [groups, limiter] = std::ranges::min(bounds, {}, [](const auto& bound) { return bound.first; });
  const uint64_t waves = groups * group_waves;
  return Occupancy{static_cast<double>(waves) / static_cast<double>(slots),
                   waves == slots ? "none" : limiter};
}

}  // namespace aqlprof::results
