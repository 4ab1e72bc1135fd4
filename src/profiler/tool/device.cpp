#include "profiler/tool/device.h"

#include <fmt/core.h>
#include <hsa/amd_hsa_signal.h>
#include <unistd.h>

#include "profiler/records/name_query.h"
#include "profiler/tool/counter_probe.h"
#include "profiler/tool/library_status.h"
#include "profiler/tool/trace_probe.h"

namespace aqlprof::tool {

Device::Device(const Runtime& runtime, Context& shared, hsa_agent_t gpu, const records::GpuSeen& identity,
               const records::GpuJob& job)
    : hsa(runtime),
      context(shared),
      agent(gpu),
      memory(hsa, agent),
      job_(job),
      history_(context.histories[job.node]),
      kernels_(hsa, agent, context.recorder, context.job, identity, history_.launches) {}

void Device::set_up_probes() {
  try {
    if (const auto* counting = std::get_if<records::Counting>(&job_.mode)) set_up_counters(*counting);
    if (const auto* tracing = std::get_if<records::Tracing>(&job_.mode)) {
      const auto make = [this, tracing] {
        return std::make_unique<TraceProbe>(agent, job_.node, *tracing, memory, context.traces,
                                            context.recorder);
      };
      pools_.emplace_back(make, 1);
    }
  } catch (const std::runtime_error& error) {
    pools_.clear();
    context.recorder.fail(fmt::format("agent {}: {}", job_.node, error.what()));
  }
}

void Device::set_up_counters(const records::Counting& counting) {
  const metrics::Topology& topology = job_.topology;
  aqlprofile_agent_info_v1_t info{topology.target.c_str(), topology.xcc_count, topology.se_count,
                                  topology.cu_count, topology.arrays_per_se};
  // By its address the library finds which of two like GPUs this is, and so which units are fused off.
  const auto get_info = hsa.core.hsa_agent_get_info_fn;
  get_info(agent, static_cast<hsa_agent_info_t>(HSA_AMD_AGENT_INFO_DOMAIN), &info.domain);
  get_info(agent, static_cast<hsa_agent_info_t>(HSA_AMD_AGENT_INFO_BDFID), &info.location_id);
  aqlprofile_agent_handle_t registered{};
  check_library(aqlprofile_register_agent_info(&registered, &info, AQLPROFILE_AGENT_VERSION_V1),
                "cannot register the GPU");

  for (const auto& events : counting.groups) {
    if (events.empty()) {
      pools_.emplace_back();
      continue;
    }
    const uint32_t layout = context.recorder.new_layout_id();
    const auto make = [this, registered, &events, layout] {
      return std::make_unique<CounterProbe>(registered, events, layout, memory);
    };
    context.recorder.add(
        records::Layout{layout, job_.node, static_cast<uint32_t>(pools_.size()), make()->samples()});
    pools_.emplace_back(make, kDepth);
  }
}

Launch Device::describe(const hsa_kernel_dispatch_packet_t& packet, uint32_t queue) {
  static thread_local const auto thread = static_cast<uint32_t>(gettid());
  const KernelTable::Entry& kernel = kernels_.find(packet.kernel_object);
  Launch launch{
      .record = {.id = context.recorder.new_dispatch_id(),
                 .launch = ++kernel.count->second,
                 .node = job_.node,
                 .queue = queue,
                 .thread = thread,
                 .kernel = kernel.id,
                 .grid = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
                 .workgroup = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
                 .lds_bytes = packet.group_segment_size,
                 .scratch_bytes = packet.private_segment_size},
      .symbol = &kernel.count->first};
  records::Dispatch& record = launch.record;
  record.selected = kernel.accepted && context.job.filter.accepts_launch(record.launch, record.id);
  if (record.selected && !pools_.empty()) {
    ProbePool& turn = pools_[history_.selected++ / context.job.group_interval % pools_.size()];
    if (turn.has_probes()) launch.probes = &turn;
  }
  launch.alone = launch.probes != nullptr || context.job.serialise_all;
  return launch;
}

bool Device::report_stall(Queue* queue, const Launch& launch) {
  std::unique_lock lock(mutex);
  const size_t waiting = turns.waiting_besides(queue);
  lock.unlock();
  if (!launch.alone && waiting == 0) return false;
  context.recorder.warn(
      fmt::format("kernel {} (dispatch {}) has held agent {} for {} s, with {} other queue(s) waiting. "
                  "Profiled kernels run alone: if this one waits for another kernel, leave both out with "
                  "--kernel-exclude-regex",
                  name_of(*launch.symbol), launch.record.id, job_.node, context.job.stall_seconds, waiting));
  return true;
}

std::string Device::name_of(const std::string& symbol) const {
  try {
    return records::ask_names(context.job.name_server, {symbol}).front().name;
  } catch (const std::runtime_error&) {
    return symbol;
  }
}

void Device::learn(hsa_executable_t executable) {
  const std::lock_guard lock(mutex);
  kernels_.learn(executable);
}

void Device::forget(hsa_executable_t executable) {
  const std::lock_guard lock(mutex);
  kernels_.forget(executable);
}

void Device::complete(hsa_signal_t signal, hsa_signal_t timed) {
  // The application's own timers, such as HIP's events, read these.
  const auto& from = *reinterpret_cast<const amd_signal_t*>(timed.handle);
  auto& to = *reinterpret_cast<amd_signal_t*>(signal.handle);
  to.start_ts = from.start_ts;
  to.end_ts = from.end_ts;

  const std::lock_guard lock(completing_);
  hsa.core.hsa_signal_subtract_screlease_fn(signal, 1);
}

}  // namespace aqlprof::tool
