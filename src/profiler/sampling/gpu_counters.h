// Counts all that a GPU does, through a queue of our own. No kernel waits for it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "profiler/metrics/counter_blocks.h"
#include "profiler/sampling/started_runtime.h"
#include "profiler/tool/gpu_memory.h"
#include "profiler/tool/hardware_queue.h"

namespace aqlprof::sampling {

// The packets and buffers for events that fit in one pass.
struct CounterGroup {
  CounterGroup(aqlprofile_agent_handle_t gpu, std::span<const metrics::Event> events,
               tool::GpuMemory& memory);
  ~CounterGroup() { aqlprofile_pmc_delete_packets(handle); }
  CounterGroup(const CounterGroup&) = delete;
  CounterGroup& operator=(const CounterGroup&) = delete;

  std::vector<metrics::Sample> layout;  // what each count stands for
  aqlprofile_handle_t handle{};
  aqlprofile_pmc_aql_packets_t packets{};
};

// One thread at a time may count. Every failure throws std::runtime_error.
class GpuCounters {
 public:
  GpuCounters(const StartedRuntime& hsa, hsa_agent_t gpu, const metrics::Topology& topology);

  // It must not outlive this object, nor end while it is running.
  std::unique_ptr<CounterGroup> make_group(std::span<const metrics::Event> events);

  // From zero. No group may be running.
  void start(const CounterGroup& group);

  // The counts since the start.
  std::vector<uint64_t> read(bool then_stop);

  // Stops the running group, if there is one and the GPU still answers.
  void abandon() noexcept;

 private:
  const StartedRuntime& hsa_;
  aqlprofile_agent_handle_t registered_{};
  tool::GpuMemory memory_;
  tool::HardwareQueue queue_;
  const CounterGroup* running_ = nullptr;
};

}  // namespace aqlprof::sampling
