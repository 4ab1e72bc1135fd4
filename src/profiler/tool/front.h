// The queue that the application is given in place of a real one.
//
// It is one of the runtime's soft queues: a ring and its indices in host memory, with no hardware behind it.
// So a program takes as many hardware queues as it does alone. We see its doorbell ring by hooking signal
// stores, read the ring ourselves, and hand the packets to a Queue.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "profiler/tool/queue.h"

namespace aqlprof::tool {

class Front;

// The host's stores to it never reach it. A kernel's do, and wake a handler on the runtime's thread. A
// handler cannot be taken back, so doorbells last as long as the runtime, and serve one front after another.
class Doorbell {
 public:
  // Throws std::runtime_error.
  explicit Doorbell(const Runtime& hsa);
  ~Doorbell() { hsa_.core.hsa_signal_destroy_fn(signal_); }
  Doorbell(const Doorbell&) = delete;
  Doorbell& operator=(const Doorbell&) = delete;

  hsa_signal_t signal() const { return signal_; }
  void serve(Front* front);

 private:
  const Runtime& hsa_;
  hsa_signal_t signal_{};
  std::mutex mutex_;
  Front* front_ = nullptr;
};

class Front {
 public:
  // `own_handle` is the application's own for the hardware queue, if it has one that `queue` does not hold.
  // Throws std::runtime_error.
  Front(Device& device, Doorbell& doorbell, uint32_t size, std::shared_ptr<Queue> queue,
        std::unique_ptr<HardwareQueue> own_handle);
  ~Front();
  Front(const Front&) = delete;
  Front& operator=(const Front&) = delete;

  // Null for another signal. Takes no lock.
  static Front* with_doorbell(hsa_signal_t signal);

  hsa_queue_t* get() const { return soft_; }
  Doorbell& doorbell() const { return doorbell_; }
  const std::shared_ptr<Queue>& queue() const { return queue_; }

  // What answers questions about it, and takes its settings.
  hsa_queue_t* hardware() const { return (own_handle_ ? *own_handle_ : queue_->hardware()).get(); }

  // Adds to the write index. Threads that share a queue hand over each other's packets when they ring, so
  // this is where we learn whose a packet is.
  uint64_t reserve(uint64_t count);

  void ring();

 private:
  struct Reservation {
    uint64_t first = 0;
    uint64_t end = 0;
    Origin origin;
  };

  Origin origin_of(uint64_t index);

  Device& device_;
  Doorbell& doorbell_;
  std::shared_ptr<Queue> queue_;
  std::unique_ptr<HardwareQueue> own_handle_;
  hsa_queue_t* soft_ = nullptr;

  std::mutex mutex_;
  uint64_t taken_ = 0;  // packets
  std::deque<Reservation> reservations_;
  std::vector<Submission> batch_;
};

}  // namespace aqlprof::tool
