// What a program has made through HIP: its streams, and the host memory that it has registered.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <unordered_map>

namespace aqlprof::tool {

// Safe from many threads. There is one in a process.
class HipObjects {
 public:
  void add_stream(uint64_t handle) {
    const std::lock_guard lock(mutex_);
    streams_[handle] = ++stream_count_;
    ++changes_;
  }

  void remove_stream(uint64_t handle) {
    const std::lock_guard lock(mutex_);
    streams_.erase(handle);
  }

  // From 1, in the order of creation; 0 for the null stream.
  uint32_t stream_number(uint64_t handle) {
    constexpr uint64_t kLegacy = 1;
    constexpr uint64_t kPerThread = 2;
    if (handle <= kLegacy) return 0;
    if (handle == kPerThread) {
      thread_local uint32_t own = 0;
      return own != 0 ? own : own = ++stream_count_;
    }
    thread_local LastStream last;
    if (last.handle == handle && last.changes == changes_.load(std::memory_order_relaxed)) return last.number;
    const std::lock_guard lock(mutex_);
    uint32_t& number = streams_[handle];
    if (number == 0) number = ++stream_count_;
    last = {handle, changes_, number};
    return number;
  }

  void add_memory(uint64_t address, uint64_t bytes) {
    const std::lock_guard lock(mutex_);
    memory_[address] = bytes;
    has_memory_ = true;
  }

  void remove_memory(uint64_t address) {
    const std::lock_guard lock(mutex_);
    memory_.erase(address);
    has_memory_ = !memory_.empty();
  }

  bool is_registered(uint64_t address) {
    if (!has_memory_.load(std::memory_order_relaxed)) return false;
    const std::lock_guard lock(mutex_);
    const auto below = memory_.lower_bound(address);
    return below != memory_.end() && address - below->first < below->second;
  }

 private:
  struct LastStream {
    uint64_t handle = 0;
    uint64_t changes = 0;
    uint32_t number = 0;
  };

  std::mutex mutex_;
  std::unordered_map<uint64_t, uint32_t> streams_;
  std::atomic<uint32_t> stream_count_ = 0;
  std::atomic<uint64_t> changes_ = 0;
  std::map<uint64_t, uint64_t, std::greater<>> memory_;  // sizes by address
  std::atomic<bool> has_memory_ = false;
};

}  // namespace aqlprof::tool
