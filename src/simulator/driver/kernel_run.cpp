#include "simulator/driver/kernel_run.h"

#include <algorithm>
#include <vector>

#include "simulator/checks/report.h"

namespace aqlprof::sim::driver {
namespace {

// As much as any generation can give a work-item.
constexpr uint32_t kMostScratch = 2 << 20;

gpu::Dispatch shape_launched(const execute::Launch& launch) {
  const auto [x, y, z] = launch.grid;
  const auto [width, height, depth] = launch.workgroup;
  return {{x, y, z}, {width, height, depth}, launch.kernel.wave_size()};
}

void check_resources(const execute::Launch& launch, const Chip& chip) {
  if (launch.lds_bytes > chip.lds_kib * 1024) {
    throw gpu::Fault(fmt::format("a dispatch asks for {} bytes of LDS, and a workgroup can have {}",
                                 launch.lds_bytes, chip.lds_kib * 1024));
  }
  if (launch.scratch_bytes > kMostScratch) {
    throw gpu::Fault(fmt::format("a dispatch asks for {} bytes of scratch, and a work-item can have {}",
                                 launch.scratch_bytes, kMostScratch));
  }
}

}  // namespace

// The chip's least time, and a microsecond more for each wave that a SIMD has to run, up to a second.
uint64_t nominal_duration_ns(const gpu::Dispatch& shape, const AttachedGpu& gpu) {
  const double waves = 1.0 * shape.grid[0] * shape.grid[1] * shape.grid[2] / shape.wave_size;
  return uint64_t{1000} * gpu.chip().dispatch_us +
         static_cast<uint64_t>(std::min(1000 * waves / gpu.simds(), 1e9));
}

KernelRun::KernelRun(AttachedGpu& gpu, execute::Launch launch) : gpu_(gpu), launch_(launch) {
  check_resources(launch_, gpu.chip());
  const uint32_t items = launch.workgroup[0] * launch.workgroup[1] * launch.workgroup[2];
  const uint32_t waves = (items + launch.kernel.wave_size() - 1) / launch.kernel.wave_size();
  launch_.resident_workgroups = gpu.simds() * gpu.chip().waves_per_simd / waves;

  std::vector<execute::Observer*> observers{&waits_};
  execution_ = gpu.executor().start(launch_, observers);
}

bool KernelRun::ended() const {
  if (!execution_->ended()) return false;
  if (const auto report = execution_->failure()) throw gpu::Fault(text_of(*report));
  return true;
}

std::optional<std::string> KernelRun::position(const std::string& heading) const {
  const auto site = execution_->position();
  return site ? std::optional(text_of({heading, *site})) : std::nullopt;
}

gpu::DispatchId KernelRun::hand_to_device(gpu::QueueId queue) {
  return gpu_.device().begin_dispatch(queue, shape_launched(launch_));
}

uint64_t KernelRun::duration_ns() const { return nominal_duration_ns(shape_launched(launch_), gpu_); }

std::string KernelRun::text_of(const execute::Report& report) const {
  return checks::report_text(report, launch_.kernel_address, gpu_.memory().code(), gpu_.memory().heap());
}

}  // namespace aqlprof::sim::driver
