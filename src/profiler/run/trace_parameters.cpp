#include "profiler/run/trace_parameters.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "profiler/run/dry_packets.h"

namespace aqlprof::run {
namespace {

// The units of an engine's first array, which is the one that is traced in detail, that are not fused off.
// Those of all the chosen engines if there are any, and else of the first.
uint32_t active_units(uint32_t engine_mask, const Node& gpu) {
  const uint64_t arrays = std::max<uint64_t>(gpu.property("simd_arrays_per_engine"), 1);
  uint32_t common = UINT32_MAX;
  for (uint32_t engine = 0; engine < 32 && engine * arrays < gpu.cu_masks.size(); ++engine) {
    if ((engine_mask >> engine & 1) == 0) continue;
    const uint32_t cus = gpu.cu_masks[engine * arrays];
    uint32_t units = gpu.is_rdna() ? 0 : cus;
    for (uint32_t wgp = 0; gpu.is_rdna() && wgp < 16; ++wgp) units |= (cus >> 2 * wgp & 1) << wgp;
    if ((common & units) != 0) common &= units;
  }
  return common;
}

// The library takes any number up to 15, and a unit that does not exist gives a trace without instructions.
uint32_t target_unit(const TraceRequest& request, const Node& gpu) {
  const uint64_t cus = gpu.property("cu_per_simd_array");
  const uint64_t last = std::max<uint64_t>(gpu.is_rdna() ? cus / 2 : cus, 1) - 1;
  if (request.target_cu > last) {
    throw std::runtime_error(fmt::format("--att-target-cu is {}, and its {} are 0 to {}", *request.target_cu,
                                         gpu.is_rdna() ? "WGPs" : "compute units", last));
  }
  constexpr uint32_t kUsual = 1;  // rocprofv3's
  const uint32_t active = active_units(request.engine_mask, gpu);
  return request.target_cu.value_or(last >= kUsual && (active >> kUsual & 1) != 0 ? kUsual
                                                                                  : std::countr_zero(active));
}

uint32_t simd_selection(const TraceRequest& request, const Node& gpu) {
  // rocprofv3's default on every GPU. RDNA cuts it down to SIMD 3.
  constexpr uint32_t kUsual = 0xF;
  const uint32_t simd = request.simd_select.value_or(kUsual);
  if (gpu.is_rdna() && simd > 3 && simd != kUsual) {
    throw std::runtime_error(
        fmt::format("--att-simd-select is {}, and on RDNA it is one SIMD, 0 to 3", simd));
  }
  if (!gpu.is_rdna() && simd == 0) {
    throw std::runtime_error("--att-simd-select is a mask on gfx9, so 0 selects no SIMD");
  }
  return simd;
}

uint32_t sq_event(const std::string& name, const metrics::Catalogue& catalogue) {
  const metrics::Quantity quantity = catalogue.resolve(name);
  if (!quantity.formula.empty() || quantity.inputs.size() != 1 ||
      catalogue.gpu().block(quantity.inputs[0].block).name != "SQ") {
    throw std::runtime_error(
        fmt::format("a trace holds only raw SQ counters, and {} is none", quantity.name));
  }
  return quantity.inputs[0].id;
}

}  // namespace

std::vector<records::TraceParameter> trace_parameters(const TraceRequest& request, const Node& gpu,
                                                      const metrics::Catalogue& catalogue) {
  constexpr int kSimdMaskShift = 28;
  std::vector<records::TraceParameter> parameters = {
      {kTargetCu, target_unit(request, gpu)},
      {kEngineMask, request.engine_mask},
      {kSimdSelection, simd_selection(request, gpu)},
      {kBufferSize, static_cast<uint32_t>(request.buffer_bytes)},
      {kBufferSizeHigh, static_cast<uint32_t>(request.buffer_bytes >> 32)},
  };
  if (!request.counters.empty() && !gpu.is_rdna()) {
    if (request.counts_on_target_only)
      parameters.push_back({kCounterCuMask, 1U << target_unit(request, gpu)});
    for (const auto& [name, simd_mask] : request.counters) {
      parameters.push_back({kTracedCounter, sq_event(name, catalogue) | simd_mask << kSimdMaskShift});
    }
    parameters.push_back({kCounterPeriod, request.counter_period - 1});
  }
  trace_packets(gpu.topology(), parameters);  // so that the library refuses now, and not in the program
  return parameters;
}

}  // namespace aqlprof::run
