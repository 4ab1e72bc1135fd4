#include "profiler/sampling/gpu_counters.h"

#include <algorithm>
#include <utility>

#include "profiler/metrics/library_event.h"
#include "profiler/sampling/submit.h"
#include "profiler/tool/library_status.h"

namespace aqlprof::sampling {
namespace {

hsa_queue_t* urgent_queue(const StartedRuntime& hsa, hsa_agent_t gpu) {
  hsa_queue_t* queue = nullptr;
  hsa.check(hsa.core.hsa_queue_create_fn(gpu, 64, HSA_QUEUE_TYPE_SINGLE, nullptr, nullptr, UINT32_MAX,
                                         UINT32_MAX, &queue),
            "cannot make a queue");
  hsa.amd.queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_HIGH);
  return queue;
}

}  // namespace

CounterGroup::CounterGroup(aqlprofile_agent_handle_t gpu, std::span<const metrics::Event> events,
                           tool::GpuMemory& memory)
    : layout(metrics::CounterBlocks::samples_on(gpu.handle, events)) {
  std::vector<aqlprofile_pmc_event_t> list(events.size());
  std::ranges::transform(events, list.begin(), metrics::library_event);
  tool::check_library(
      aqlprofile_pmc_create_packets(&handle, &packets, {gpu, list.data(), static_cast<uint32_t>(list.size())},
                                    tool::GpuMemory::allocate, tool::GpuMemory::release,
                                    tool::GpuMemory::copy, &memory),
      "cannot set up the counters");
}

GpuCounters::GpuCounters(const StartedRuntime& hsa, hsa_agent_t gpu, const metrics::Topology& topology)
    : hsa_(hsa),
      registered_{metrics::CounterBlocks(topology).agent()},
      memory_(hsa, gpu),
      queue_(hsa, urgent_queue(hsa, gpu)) {
  enable_counting(hsa, gpu, queue_.get());
}

std::unique_ptr<CounterGroup> GpuCounters::make_group(std::span<const metrics::Event> events) {
  return std::make_unique<CounterGroup>(registered_, events, memory_);
}

void GpuCounters::start(const CounterGroup& group) {
  run_packets(hsa_, queue_.get(), {tool::vendor_packet(group.packets.start_packet, tool::kBarrierBit)});
  running_ = &group;
}

void GpuCounters::abandon() noexcept try {
  if (running_ != nullptr) read(true);
} catch (const std::exception&) {
  return;
}

std::vector<uint64_t> GpuCounters::read(bool then_stop) {
  const CounterGroup& group = *(then_stop ? std::exchange(running_, nullptr) : running_);
  std::vector<tool::Packet> packets = {tool::vendor_packet(group.packets.read_packet, tool::kBarrierBit)};
  if (then_stop) packets.push_back(tool::vendor_packet(group.packets.stop_packet, tool::kBarrierBit));
  run_packets(hsa_, queue_.get(), std::move(packets));

  std::vector<uint64_t> counts;
  const auto add = [](aqlprofile_pmc_event_t /*event*/, uint64_t /*sample_id*/, uint64_t count, void* list) {
    static_cast<std::vector<uint64_t>*>(list)->push_back(count);
    return HSA_STATUS_SUCCESS;
  };
  tool::check_library(aqlprofile_pmc_iterate_data(group.handle, add, &counts), "cannot read the counters");
  return counts;
}

}  // namespace aqlprof::sampling
