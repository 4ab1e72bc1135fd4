#include "simulator/driver/kernel_run.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/hsa.h>

#include <algorithm>
#include <vector>

#include "simulator/checks/report.h"

namespace aqlprof::sim::driver {
namespace {

// As much as any generation can give a work-item.
constexpr uint32_t kMostScratch = 2 << 20;

// Whether the program can learn how long the dispatch took.
bool is_timed(const execute::Launch& launch, AttachedGpu& gpu) {
  const auto& queue = *gpu.at<amd_queue_t>(launch.queue_address, "a queue");
  const auto& packet = *gpu.at<hsa_kernel_dispatch_packet_t>(launch.packet_address, "a queue's ring");
  return (queue.queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) != 0 &&
         packet.completion_signal.handle != 0;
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
  const gpu::Floorplan& plan = gpu.device().floorplan();
  launch_.resident_workgroups = model::resident_workgroups(plan, launch_);

  std::vector<execute::Observer*> observers{&waits_};
  gpu::Probes probes = gpu.device().probes();
  probes.counting |= gpu.shared_counters().is_watched();
  if (probes.any() || is_timed(launch_, gpu)) {
    model_ = std::make_shared<model::Model>(plan, launch_, probes, gpu.units());
    observers.push_back(model_.get());
  }
  if (machine_mode().check_races) {
    launch_.one_at_a_time = true;
    observers.push_back(&races_.emplace(gpu.chip().target, launch_, gpu.units()));
  }
  execution_ = gpu.units().executor().start(launch_, observers);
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
  if (model_) {
    model_->finish();
    gpu_.shared_counters().add(*model_);
  }
  return gpu_.device().begin_dispatch(queue, model_);
}

uint64_t KernelRun::duration_ns() const {
  return std::max(uint64_t{1000} * gpu_.chip().dispatch_us, model_ ? model_->nanoseconds() : 0);
}

std::string KernelRun::text_of(const execute::Report& report) const {
  return checks::report_text(report, launch_.kernel_address, gpu_.memory().code(), gpu_.memory().heap());
}

}  // namespace aqlprof::sim::driver
