// The packet that lets a queue's dispatches be counted. Each queue runs it once.
#pragma once

#include <memory>

#include "profiler/tool/gpu_memory.h"
#include "profiler/tool/packet.h"

namespace aqlprof::tool {

class EnablePacket {
 public:
  // Throws std::runtime_error with the library's reason.
  EnablePacket(hsa_agent_t agent, GpuMemory& memory);

  const Packet& packet() const { return packet_; }

 private:
  struct Release {
    GpuMemory* memory;
    void operator()(void* address) const { GpuMemory::release(address, memory); }
  };

  std::unique_ptr<void, Release> commands_;
  Packet packet_;
};

}  // namespace aqlprof::tool
