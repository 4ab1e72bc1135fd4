// Theoretical occupancy: the share of a compute unit's wave slots that a kernel can fill.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "library/hw/target.h"
#include "profiler/metrics/quantity.h"
#include "profiler/records/records.h"

namespace aqlprof::results {

using ShaderLimits = hw::Shader;

// Null for a target that is not in the table.
const ShaderLimits* shader_limits(std::string_view target);

struct Occupancy {
  double share = 0;
  std::string_view limiter;  // "VGPRs", "SGPRs", "LDS", "workgroup size", or "none" if every slot is filled
};

// Nothing if the kernel's resources are unknown.
std::optional<Occupancy> occupancy(const ShaderLimits& limits, const records::Kernel& kernel,
                                   const records::Dispatch& dispatch);

// What formulas may know of a dispatch.
metrics::DispatchValues dispatch_values(const records::Kernel& kernel, const records::Dispatch& dispatch);

}  // namespace aqlprof::results
