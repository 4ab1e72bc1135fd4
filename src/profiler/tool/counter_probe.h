// Counts one group of events during a dispatch.
#pragma once

#include <span>
#include <vector>

#include "profiler/metrics/counter.h"
#include "profiler/tool/gpu_memory.h"
#include "profiler/tool/probe.h"

namespace aqlprof::tool {

class CounterProbe final : public Probe {
 public:
  // Throws std::runtime_error with the library's reason.
  CounterProbe(aqlprofile_agent_handle_t agent, std::span<const metrics::Event> events, uint32_t layout,
               GpuMemory& memory);
  ~CounterProbe() override;

  // What each collected value stands for.
  std::vector<metrics::Sample> samples() const;

  void open(std::vector<Packet>& packets, uint64_t dispatch) override;
  void close(std::vector<Packet>& packets) const override;
  void collect(records::Dispatch& dispatch) override;

 private:
  aqlprofile_agent_handle_t agent_;
  uint32_t layout_;
  uint64_t sample_count_ = 0;
  aqlprofile_handle_t handle_{};
  aqlprofile_pmc_aql_packets_t packets_{};
};

}  // namespace aqlprof::tool
