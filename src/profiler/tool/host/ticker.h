// Does a chore twenty times a second, so that a kill loses little.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/deaf_thread.h"

namespace aqlprof::tool {

class Ticker {
 public:
  template <typename Chore>
  explicit Ticker(Chore chore)
      : thread_(start_deaf_thread([this, chore] {
          while (!is_stopped_within(std::chrono::milliseconds(50))) chore();
        })) {}

  ~Ticker() {
    {
      const std::lock_guard lock(mutex_);
      stopped_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

 private:
  bool is_stopped_within(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return wake_.wait_for(lock, time, [this] { return stopped_; });
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace aqlprof::tool
