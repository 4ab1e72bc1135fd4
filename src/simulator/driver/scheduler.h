// The thread that stands for the hardware. It gives the queues of all GPUs a step each, in turn.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>

#include "simulator/driver/queue.h"

namespace aqlprof::sim::driver {

// Never destroy one: its thread runs for as long as the process does.
class Scheduler {
 public:
  Scheduler();

  struct Paused {
    std::unique_lock<std::mutex> queues;
    execute::Pause waves{};
  };

  // Hold this to touch the queues, the GPUs or their memory.
  [[nodiscard]] Paused pause();
  std::map<uint32_t, Queue>& queues() { return queues_; }

  // Ringing a doorbell is a plain store, so the thread polls, ever less often. This cuts a nap short.
  void wake() { woken_.notify_one(); }

 private:
  [[noreturn]] void run();
  void tell_positions() const;
  uint64_t nap_ns(uint64_t now, uint64_t idle_ns) const;

  std::mutex mutex_;
  std::condition_variable woken_;
  std::atomic<uint32_t> pausing_ = 0;
  std::map<uint32_t, Queue> queues_;
};

}  // namespace aqlprof::sim::driver
