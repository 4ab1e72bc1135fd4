// Streams counters during a dispatch, into the record file as the samples arrive.
#pragma once

#include <memory>

#include "profiler/records/job.h"
#include "profiler/tool/gpu_memory.h"
#include "profiler/tool/probe.h"
#include "profiler/tool/recorder.h"

namespace aqlprof::tool {

class SpmProbe final : public Probe {
 public:
  // Throws std::runtime_error with the library's reason, also if the runtime or the driver cannot stream.
  SpmProbe(aqlprofile_agent_handle_t registered, hsa_agent_t agent, uint32_t node,
           const records::Streaming& streaming, GpuMemory& memory, Recorder& recorder);
  ~SpmProbe() override;

  void open(std::vector<Packet>& packets, uint64_t dispatch) override;
  void close(std::vector<Packet>& packets) const override;
  void collect(records::Dispatch& dispatch) override;

 private:
  static hsa_status_t allocate(void** address, uint64_t size, aqlprofile_buffer_desc_flags_t needs,
                               void* self);
  static void release(void* address, void* self);
  static hsa_status_t copy(void* to, const void* from, size_t size, void* self);
  static void save(size_t xcc, void* samples, size_t size, int flags, void* self);

  GpuMemory& memory_;
  Recorder& recorder_;
  const uint32_t layout_;
  uint64_t dispatch_ = 0;
  // Large, and for the host alone, so it is neither pinned nor cleared.
  std::unique_ptr<std::byte[]> buffer_;
  aqlprofile_handle_t handle_{};
  aqlprofile_spm_aql_packets_t packets_{};
};

}  // namespace aqlprof::tool
