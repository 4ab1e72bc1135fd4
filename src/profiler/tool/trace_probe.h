// Takes a thread trace of a dispatch, or of several in a row.
#pragma once

#include <map>
#include <vector>

#include "profiler/records/job.h"
#include "profiler/tool/gpu_memory.h"
#include "profiler/tool/probe.h"
#include "profiler/tool/trace_store.h"

namespace aqlprof::tool {

class TraceProbe final : public Probe {
 public:
  // Throws std::runtime_error with the library's reason.
  TraceProbe(hsa_agent_t agent, uint32_t node, const records::Tracing& tracing, GpuMemory& memory,
             TraceStore& store, Recorder& recorder);
  ~TraceProbe() override;

  void open(std::vector<Packet>& packets, uint64_t dispatch) override;
  void close(std::vector<Packet>& packets) const override;
  void collect(records::Dispatch& dispatch) override;

 private:
  // Tells the decoder where a code object lies.
  struct Marker {
    aqlprofile_handle_t handle{};
    hsa_ext_amd_aql_pm4_packet_t packet{};
  };

  void update_markers();

  hsa_agent_t agent_;
  uint32_t node_;
  GpuMemory& memory_;
  TraceStore& store_;
  Recorder& recorder_;
  aqlprofile_handle_t handle_{};
  aqlprofile_att_control_aql_packets_t packets_{};
  std::map<uint64_t, Marker> markers_;  // by the code object's id
};

}  // namespace aqlprof::tool
