#include "profiler/sampling/region_session.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/records/job.h"
#include "profiler/sampling/queue_plugin.h"
#include "profiler/sampling/submit.h"
#include "profiler/tool/device_lock.h"
#include "simulator/launch/launch.h"

namespace aqlprof::sampling {
namespace {

uint32_t driver_number(const metrics::Topology& gpu, const char* property) {
  const auto found = gpu.properties.find(property);
  return found == gpu.properties.end() ? 0 : static_cast<uint32_t>(found->second);
}

bool is_power_gated(const metrics::Topology& gpu) {
  std::string level;
  std::ifstream(fmt::format("/sys/class/drm/renderD{}/device/power_dpm_force_performance_level",
                            driver_number(gpu, "drm_render_minor"))) >>
      level;
  return level == "auto" && driver_number(gpu, "gfx_target_version") >= 100000;
}

std::string blind_notice(const std::vector<std::string>& names, const std::string& no_lock, bool for_hip,
                         const std::filesystem::path& library_dir) {
  return fmt::format(
      "{} may miss this program's kernels: shader counters see only queues that have counting enabled, and "
      "the driver's "
      "lock, which enables all, is not held ({}). {}, or start the program with HSA_TOOLS_LIB={} "
      "HSA_TOOLS_ROCPROFILER_V1_TOOLS=1.\n",
      fmt::join(names, ", "), no_lock,
      for_hip ? "Create the session before any other use of the GPU"
              : "Name each queue with aqlprof_session_add_queue()",
      queue_plugin(library_dir).string());
}

}  // namespace

// All sessions on a GPU have one queue and one lock, and take turns at its counters.
struct RegionSession::SharedGpu {
  SharedGpu(hsa_agent_t gpu, const metrics::Topology& topology)
      : agent(gpu), lock(driver_number(topology, "gpu_id"), true), counters(hsa, gpu, topology) {}

  static std::shared_ptr<SharedGpu> of(hsa_agent_t agent, const metrics::Topology& topology) {
    if (std::getenv(records::kJobVariable) != nullptr)
      throw std::runtime_error(
          "this program runs under `aqlprof run`, which has the GPU's one set of counters");
    // The last user ends a GPU under the mutex, so that the next finds the driver's lock free.
    struct Registry {
      std::mutex mutex;
      std::map<uint64_t, std::shared_ptr<SharedGpu>> gpus;
    };
    static auto& registry = *new Registry;
    const std::lock_guard guard(registry.mutex);
    if (!registry.gpus.contains(agent.handle))
      registry.gpus.emplace(agent.handle, std::make_shared<SharedGpu>(agent, topology));
    std::shared_ptr<SharedGpu> use = registry.gpus.at(agent.handle);
    SharedGpu* const gpu = use.get();
    return {gpu, [use = std::move(use)](SharedGpu* ending) mutable {
              const std::lock_guard last(registry.mutex);
              const uint64_t handle = ending->agent.handle;
              use.reset();
              if (registry.gpus.at(handle).use_count() == 1) registry.gpus.erase(handle);
            }};
  }

  const StartedRuntime hsa;
  const hsa_agent_t agent;
  const tool::DeviceLock lock;
  GpuCounters counters;
  std::mutex mutex;
  const RegionSession* in_region = nullptr;
};

RegionSession::RegionSession(hsa_agent_t agent, const metrics::Topology& topology,
                             const std::vector<std::string>& names, std::optional<HipDevice> hip,
                             const std::filesystem::path& library_dir)
    : names_(names), hip_(std::move(hip)), gpu_(SharedGpu::of(agent, topology)) {
  const metrics::Catalogue catalogue(topology);
  const std::vector<metrics::Quantity> quantities = catalogue.resolve_each(names);
  const metrics::Plan plan = metrics::plan_passes(catalogue, quantities);
  std::vector<std::vector<metrics::Sample>> layouts;
  for (const metrics::Pass& pass : plan.passes) {
    layouts.push_back(groups_.emplace_back(gpu_->counters.make_group(pass.events))->layout);
    wraps_.emplace_back(catalogue.gpu(), layouts.back());
  }
  evaluator_ = &values_.emplace(quantities, plan, layouts).evaluate();
  done_.resize(std::max<size_t>(groups_.size(), 1));

  if (sim::on_simulator()) {
    notice_ +=
        sim::current_mode().execute
            ? "The GPU is simulated, and so are all values. A counter that it does not model reads 0.\n"
            : "The GPU is simulated and executes no kernel: all counts but "
              "those of waves are test patterns.\n";
  }
  if (is_power_gated(topology))
    notice_ +=
        "The GPU's power level is `auto`, so that some counters read zero; `aqlprof gpus` has the remedy.\n";
  if (gpu_->lock.error() == EBUSY)
    notice_ += "Another process is profiling this GPU, so the values of both may be wrong.\n";
  std::vector<std::string> blind;
  for (const metrics::Quantity& quantity : quantities) {
    for (const std::string& caveat : quantity.caveats) notice_ += caveat + ".\n";
    if (is_tied_to_queues(catalogue.gpu(), quantity)) blind.push_back(quantity.name);
  }
  has_queues_ = blind.empty() || gpu_->lock.error() == 0 || LoadedLibrary(kQueuePlugin);
  if (!has_queues_)
    notice_without_queues_ =
        notice_ + blind_notice(blind, gpu_->lock.why_not_held(), hip_.has_value(), library_dir);
}

RegionSession::~RegionSession() {
  const std::lock_guard lock(gpu_->mutex);
  if (gpu_->in_region != this) return;
  gpu_->in_region = nullptr;
  region_.reset();
}

void RegionSession::add_queue(hsa_queue_t* queue) {
  enable_counting(gpu_->hsa, gpu_->agent, queue);
  const std::lock_guard lock(gpu_->mutex);
  has_queues_ = true;
}

const char* RegionSession::notice() const {
  const std::lock_guard lock(gpu_->mutex);
  return (has_queues_ ? notice_ : notice_without_queues_).c_str();
}

void RegionSession::begin(size_t pass) {
  if (pass >= pass_count())
    throw std::invalid_argument(
        fmt::format("there is no pass {}: this session has {}, numbered from 0", pass, pass_count()));
  if (hip_) hip_->synchronise();
  const std::lock_guard lock(gpu_->mutex);
  if (gpu_->in_region == this)
    throw std::runtime_error(fmt::format("pass {} has begun and not ended; regions do not nest", pass_));
  if (gpu_->in_region != nullptr)
    throw std::runtime_error("another session is in a region on this GPU, which has one set of counters");
  if (!groups_.empty()) region_ = std::make_unique<Region>(gpu_->counters, *groups_[pass], wraps_[pass]);
  gpu_->in_region = this;
  pass_ = pass;
  done_[pass] = false;
}

void RegionSession::end() {
  if (hip_) hip_->synchronise();
  const std::lock_guard lock(gpu_->mutex);
  if (gpu_->in_region != this) throw std::runtime_error("no region has begun, so none can end");
  gpu_->in_region = nullptr;
  if (const auto region = std::move(region_))
    std::ranges::copy(region->end(), values_->counts(pass_).begin());
  done_[pass_] = true;
  values_->evaluate();
}

RegionSession::Result RegionSession::result(const std::string& name) const {
  const size_t index = index_of(name);
  const std::lock_guard lock(gpu_->mutex);
  for (const size_t pass : values_->passes_of(index)) {
    if (done_[pass]) continue;
    throw std::runtime_error(fmt::format("{} needs pass {} of the passes 0 to {}, which has not {}", name,
                                         pass, pass_count() - 1,
                                         gpu_->in_region == this && pass == pass_ ? "ended" : "run"));
  }
  const std::span<const double> values = evaluator_->values(index);
  return {evaluator_->total(index), {values.begin(), values.end()}};
}

size_t RegionSession::index_of(const std::string& name) const {
  if (const auto exact = std::ranges::find(names_, name); exact != names_.end())
    return exact - names_.begin();
  const std::string wanted = lower_case(trimmed(name));
  for (size_t i = 0; i < names_.size(); ++i) {
    if (lower_case(trimmed(names_[i])) == wanted || lower_case(values_->quantities()[i].name) == wanted)
      return i;
  }
  throw std::invalid_argument(in_quotes(name) + " is not among the session's names" +
                              suggestion(name, {names_.begin(), names_.end()}));
}

}  // namespace aqlprof::sampling
