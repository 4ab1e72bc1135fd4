// A queue of the real GPU, which only the tool writes to.
#pragma once

#include <span>

#include "profiler/tool/packet.h"
#include "profiler/tool/runtime.h"

namespace aqlprof::tool {

class HardwareQueue {
 public:
  static constexpr uint32_t kSlots = 1024;

  // Takes the queue over.
  HardwareQueue(const Runtime& hsa, hsa_queue_t* queue) : hsa_(hsa), queue_(queue) {}
  ~HardwareQueue() { hsa_.core.hsa_queue_destroy_fn(queue_); }
  HardwareQueue(const HardwareQueue&) = delete;
  HardwareQueue& operator=(const HardwareQueue&) = delete;

  hsa_queue_t* get() const { return queue_; }

  // Waits for room, so a caller must not fill the ring behind a packet that may block.
  void write(std::span<const Packet> packets);

 private:
  const Runtime& hsa_;
  hsa_queue_t* queue_;
};

}  // namespace aqlprof::tool
