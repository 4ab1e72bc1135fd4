// A queue of the real GPU, which only the tool writes to.
#pragma once

#include <functional>
#include <span>

#include "profiler/tool/packet.h"
#include "profiler/tool/runtime.h"

namespace aqlprof::tool {

// Waits for room, so a caller must not fill the ring behind a packet that may block.
void write_packets(const Runtime& hsa, hsa_queue_t* queue, std::span<const Packet> packets);

// Runs packets on a queue of their own. Throws std::runtime_error, as when they have not ended in 5 seconds.
void run_packets(const Runtime& hsa, hsa_agent_t agent, std::span<const Packet> packets);

class HardwareQueue {
 public:
  static constexpr uint32_t kSlots = 1024;
  using Release = std::function<void(hsa_queue_t*)>;

  // Takes the queue over. Without `release`, it is destroyed in the usual way.
  HardwareQueue(const Runtime& hsa, hsa_queue_t* queue, Release release = nullptr);
  ~HardwareQueue() { release_(queue_); }
  HardwareQueue(const HardwareQueue&) = delete;
  HardwareQueue& operator=(const HardwareQueue&) = delete;

  hsa_queue_t* get() const { return queue_; }
  void write(std::span<const Packet> packets) { write_packets(hsa_, queue_, packets); }

 private:
  const Runtime& hsa_;
  hsa_queue_t* queue_;
  Release release_;
};

}  // namespace aqlprof::tool
