#include "profiler/analysis/launch_values.h"

#include <algorithm>

#include "profiler/results/occupancy.h"

namespace aqlprof::analysis {
namespace {

using metrics::kUndefined;

struct OccupancyStep {
  double limit = kUndefined;
  double registers_over = kUndefined;
  double at_step = kUndefined;
  std::string_view limiter;
};

OccupancyStep occupancy_step(const Launch& launch, const hw::Shader& shader) {
  const auto whole = [&](size_t variable) {
    const double value = launch.values[variable];
    return value > 0 && value < UINT32_MAX ? static_cast<uint32_t>(value) : 0;
  };
  if (whole(metrics::kVgprs) == 0) return {};
  records::Kernel kernel;
  kernel.vgprs = whole(metrics::kVgprs);
  kernel.agprs = whole(metrics::kAgprs);
  kernel.sgprs = whole(metrics::kSgprs);
  kernel.wave_size = whole(metrics::kWaveSize);
  kernel.wgp_mode = launch.wgp_mode;
  records::Dispatch dispatch;
  dispatch.workgroup = {whole(metrics::kWorkgroupSize), 1, 1};
  dispatch.lds_bytes = whole(metrics::kLdsBytes);
  const auto now = results::occupancy(shader, kernel, dispatch);
  if (!now) return {};

  // Where the two kinds share a file, only their sum matters, and elsewhere only the larger.
  const uint32_t registers =
      shader.agprs == hw::Agprs::kShared ? kernel.vgprs + kernel.agprs : std::max(kernel.vgprs, kernel.agprs);
  kernel.agprs = 0;
  for (uint32_t fewer = 1; now->limiter == "VGPRs" && fewer < std::min(registers, shader.vgprs); ++fewer) {
    kernel.vgprs = registers - fewer;
    const double share = results::occupancy(shader, kernel, dispatch)->share;
    if (share > now->share) return {100 * now->share, static_cast<double>(fewer), 100 * share, now->limiter};
  }
  return {100 * now->share, 0, 100 * now->share, now->limiter};
}

}  // namespace

MeanLaunch mean_launch(const Launches& launches, const hw::Shader& shader) {
  const Launch& longest = launches.longest;
  const OccupancyStep step = occupancy_step(longest, shader);
  const std::array<double, kLaunchVariables.size()> more = {launches.workgroups.value(),
                                                            longest.wgp_mode ? 2.0 : 1.0, step.limit,
                                                            step.registers_over, step.at_step};
  MeanLaunch mean{{}, step.limiter};
  std::copy(more.begin(), more.end(),
            std::copy(longest.values.begin(), longest.values.end(), mean.values.begin()));
  mean.values[metrics::kDuration] = launches.duration.value();
  mean.values[metrics::kGridSize] = launches.grid_size.value();
  return mean;
}

}  // namespace aqlprof::analysis
