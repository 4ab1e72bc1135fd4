#include "profiler/tool/device.h"

#include <fmt/core.h>
#include <hsa/amd_hsa_signal.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "profiler/records/name_query.h"
#include "profiler/tool/counter_probe.h"
#include "profiler/tool/hardware_queue.h"
#include "profiler/tool/library_status.h"
#include "profiler/tool/spm_probe.h"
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
    if (const auto* streaming = std::get_if<records::Streaming>(&job_.mode)) {
      const auto make = [this, streaming] {
        return std::make_unique<SpmProbe>(register_agent(), agent, job_.node, *streaming, memory,
                                          context.recorder);
      };
      pools_.emplace_back(make, 1);
    }
  } catch (const std::runtime_error& error) {
    pools_.clear();
    context.recorder.fail(fmt::format("agent {}: {}", job_.node, error.what()));
  }
  if (has_probes()) lock_gpu();
}

// Once for the process: switching PTL often has left it off until a reboot.
void Device::lock_gpu() {
  if (job_.gpu_id == 0 || history_.lock) return;
  const DeviceLock& lock = history_.lock.emplace(job_.gpu_id, false);
  if (lock.error() == EBUSY) {
    context.recorder.warn(
        fmt::format("agent {}: {}. A GPU has one set of counters, so the results of both may be wrong",
                    job_.node, lock.why_not_held()));
  }
}

aqlprofile_agent_handle_t Device::register_agent() const {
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
  return registered;
}

void Device::set_up_counters(const records::Counting& counting) {
  const aqlprofile_agent_handle_t registered = register_agent();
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

uint32_t Device::dispatches_per_probe() const {
  const auto* tracing = std::get_if<records::Tracing>(&job_.mode);
  return tracing != nullptr ? std::max(tracing->consecutive_kernels, 1U) : 1;
}

Launch Device::describe(const Packet& dispatch, uint32_t queue, const Origin& origin) {
  const hsa_kernel_dispatch_packet_t packet = as_plain_dispatch(dispatch);
  const KernelTable::Entry& kernel = kernels_.find(packet.kernel_object);
  if (!origin.collected) return {.symbol = &kernel.count->first};
  Launch launch{
      .record = {.id = context.recorder.new_dispatch_id(),
                 .launch = ++kernel.count->second,
                 .node = job_.node,
                 .queue = queue,
                 .thread = origin.thread,
                 .kernel = kernel.id,
                 .grid = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
                 .workgroup = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
                 .lds_bytes = packet.group_segment_size,
                 .scratch_bytes = packet.private_segment_size,
                 .correlation = context.calls.correlation_of(origin),
                 .stream = origin.arguments.stream,
                 .range = origin.range},
      .symbol = &kernel.count->first};
  records::Dispatch& record = launch.record;
  record.selected = kernel.accepted && context.job.filter.accepts_launch(record.launch, record.id);
  if (record.selected && !pools_.empty()) {
    ProbePool& turn = pools_[history_.selected++ / context.job.group_interval % pools_.size()];
    if (turn.has_probes()) launch.probes = &turn;
  }
  launch.alone = launch.probes != nullptr || context.job.serialise_all;
  if (context.job.host.rename_kernels && !origin.range.empty() && origin.range != kernel.symbol) {
    const KernelTable::Entry& renamed = kernels_.renamed(packet.kernel_object, origin.range);
    record.kernel = renamed.id;
    record.launch = ++renamed.count->second;
  }
  return launch;
}

void Device::check_format(const Packet& packet) {
  const auto number = static_cast<size_t>(packet.format());
  if (packet.format() <= Format::kExtendedDispatch || packet.format() == Format::kInterceptMarker ||
      unknown_formats_[number])
    return;
  unknown_formats_[number] = true;
  context.recorder.fail(
      fmt::format("agent {} ran vendor packets of format {}, which aqlprof does not know; kernels that they "
                  "launch are not profiled",
                  job_.node, number));
}

bool Device::close_aside(const Probe& probe) {
  std::vector<Packet> packets;
  probe.close(packets);
  try {
    run_packets(hsa, agent, packets);
  } catch (const std::runtime_error& error) {
    context.recorder.fail(fmt::format("cannot stop the profile on agent {}: {}", job_.node, error.what()));
    return false;
  }
  return true;
}

void Device::end_series() {
  const OpenProbe open = std::exchange(series, {});
  if (open.probe == nullptr || !close_aside(*open.probe)) return;
  try {
    records::Dispatch first{.id = open.first};
    open.probe->collect(first);
  } catch (const std::runtime_error& error) {
    context.recorder.fail(fmt::format("dispatch {}: {}", open.first, error.what()));
  }
  open.pool->give_back(open.probe);
}

bool Device::report_stall(const Launch& launch, size_t waiting) {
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

bool Device::can_complete(hsa_signal_t signal) const {
  const hsa_amd_pointer_info_t info = hsa.about(reinterpret_cast<const void*>(signal.handle));
  return info.type == HSA_EXT_POINTER_TYPE_UNKNOWN || !hsa.is_gpu(info.agentOwner);
}

void Device::complete(hsa_signal_t signal, uint64_t start_tick, uint64_t end_tick) {
  // The application's own timers, such as HIP's events, read these.
  auto& raw = *reinterpret_cast<amd_signal_t*>(signal.handle);
  raw.start_ts = start_tick;
  raw.end_ts = end_tick;

  const std::lock_guard lock(completing_);
  hsa.core.hsa_signal_subtract_screlease_fn(signal, 1);
}

}  // namespace aqlprof::tool
