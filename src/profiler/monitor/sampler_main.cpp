// aqlprof-sampler: starts, reads and stops counters as the monitor orders, over its standard input.
//
// It is a program of its own because the command never loads the runtime. And however the monitor ends, the
// socket closes, and the counters are stopped.
#include <algorithm>
#include <cstdlib>
#include <deque>

#include "base/readable.h"
#include "profiler/monitor/protocol.h"
#include "profiler/sampling/gpu_counters.h"
#include "profiler/tool/device_lock.h"

namespace aqlprof::monitor {
namespace {

hsa_agent_t agent_at(const sampling::StartedRuntime& hsa, uint32_t node, const std::string& target) {
  for (const hsa_agent_t gpu : hsa.gpus()) {
    if (hsa.info(gpu, HSA_AGENT_INFO_NODE) == node) return gpu;
  }
  throw std::runtime_error("the HSA runtime does not offer the " + target + "; a newer ROCm may know it");
}

struct SampledGpu {
  SampledGpu(const sampling::StartedRuntime& hsa, hsa_agent_t agent, uint32_t gpu_id,
             const metrics::Topology& topology)
      : lock(gpu_id, true), counters(hsa, agent, topology) {}
  ~SampledGpu() { counters.abandon(); }

  tool::DeviceLock lock;
  sampling::GpuCounters counters;
  std::vector<std::unique_ptr<sampling::CounterGroup>> groups;
};

[[noreturn]] void serve(const Channel& monitor) {
  const sampling::StartedRuntime hsa;
  std::deque<SampledGpu> gpus;
  for (const GpuToSample& wanted : monitor.receive<std::vector<GpuToSample>>()) {
    metrics::Topology topology{monitor.receive<std::string>(), wanted.xccs, wanted.engines, wanted.cus,
                               wanted.arrays};
    const hsa_agent_t agent = agent_at(hsa, wanted.node, topology.target);
    topology.pci_domain = hsa.info(agent, HSA_AMD_AGENT_INFO_DOMAIN);
    topology.pci_location = hsa.info(agent, HSA_AMD_AGENT_INFO_BDFID);
    SampledGpu& gpu = gpus.emplace_back(hsa, agent, wanted.gpu_id, topology);
    if (gpu.lock.error() == EBUSY) {
      throw std::runtime_error("another profiler holds the driver's lock on the " + topology.target +
                               ", and sampling would spoil its counts");
    }
    monitor.send(gpu.lock.error() == 0 ? std::string() : gpu.lock.why_not_held());
    while (gpu.groups.size() < wanted.groups) {
      gpu.groups.push_back(gpu.counters.make_group(monitor.receive<std::vector<metrics::Event>>()));
      monitor.send(gpu.groups.back()->layout);
    }
  }
  for (;;) {
    const Order order = monitor.receive<std::vector<Order>>().at(0);
    SampledGpu& gpu = gpus.at(order.gpu);
    if (order.step == Order::kStart) gpu.counters.start(*gpu.groups.at(order.group));
    monitor.send(order.step == Order::kStart ? std::vector<uint64_t>()
                                             : gpu.counters.read(order.step == Order::kReadAndStop));
  }
}

}  // namespace
}  // namespace aqlprof::monitor

int main() {
  using namespace aqlprof::monitor;
  try {
    serve(Channel(STDIN_FILENO));
  } catch (const Hangup&) {
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    aqlprof::notice(error.what());
    return EXIT_FAILURE;
  }
}
