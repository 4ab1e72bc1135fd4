#include "profiler/results/occupancy.h"

#include <algorithm>

#include "profiler/results/results.h"

namespace aqlprof::results {

namespace {

// A workgroup of more than one wave holds a barrier.
constexpr uint64_t kBarriersPerCu = 16;

uint64_t divide_up(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

// How many users of `need` fit in `total`, when it is handed out in granules.
uint64_t how_many_fit(uint64_t total, uint64_t need, uint64_t granule) {
  return need == 0 ? UINT32_MAX : total / granule / divide_up(need, granule);
}

}  // namespace

const ShaderLimits* shader_limits(std::string_view target) {
  const hw::Target* known = hw::find_target(target);
  return known == nullptr ? nullptr : &known->shader;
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
      limits.agprs == hw::Agprs::kShared ? kernel.vgprs + kernel.agprs : std::max(kernel.vgprs, kernel.agprs);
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

metrics::DispatchValues dispatch_values(const records::Kernel& kernel, const records::Dispatch& dispatch) {
  const auto number = [](uint64_t value, bool is_known = true) {
    return is_known ? static_cast<double>(value) : metrics::kUndefined;
  };
  const bool described = kernel.wave_size != 0;
  return {number(dispatch.end - dispatch.start, dispatch.end > dispatch.start),
          number(volume(dispatch.grid)),
          number(volume(dispatch.workgroup)),
          number(kernel.wave_size, described),
          number(kernel.vgprs, described),
          number(kernel.agprs, described),
          number(kernel.sgprs, described),
          number(dispatch.lds_bytes),
          number(dispatch.scratch_bytes)};
}

}  // namespace aqlprof::results
