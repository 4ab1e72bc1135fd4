// Takes a running stream's samples from the driver, on a thread of its own.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include "library/stream/descriptor.h"

namespace aqlprof::stream {

// The driver's three requests, for one GPU. The first two throw if it refuses.
struct Driver {
  std::function<void()> acquire;
  // Makes the driver finish the buffer that it has, and go on in this one.
  std::function<void(std::span<std::byte>)> swap;
  std::function<void()> release;
};

struct Chunk {
  uint32_t xcc;
  std::span<std::byte> samples;
  bool lost_data;  // samples may be missing before or after these, of which there may be none
};

// Memory that the driver fills, half by half. Each half has a part for each XCC.
class Buffers {
 public:
  static constexpr uint64_t kUsualBytes = 64 << 20;
  static uint64_t least_bytes(const Descriptor& layout);

  // Throws if `bytes` are too few or too many.
  Buffers(const Descriptor& layout, uint64_t bytes);

  uint32_t xccs, sample_bytes;
  size_t capacity;  // of a part: whole samples, after the driver's header
};

class Drain {
 public:
  struct Pace {
    uint64_t interval;                       // in cycles
    std::chrono::milliseconds longest_wait;  // of a sample, until it is delivered
  };

  // Throws, with what is needed, if the driver cannot stream. `deliver` must not throw.
  Drain(Driver driver, const Buffers& buffers, std::byte* memory, Pace pace,
        std::function<void(const Chunk&)> deliver);
  ~Drain();
  Drain(const Drain&) = delete;
  Drain& operator=(const Drain&) = delete;

  // Delivers what is left, and gives the stream back. Throws if the driver failed on the way.
  void finish();
  // After `finish`.
  bool lost_data() const { return lost_data_; }

  // Throws on a drain's own thread, which cannot wait for itself.
  static void refuse_inside_delivery();

 private:
  enum class Fill { kEmpty, kPartial, kFull };

  std::span<std::byte> half(uint32_t number) const;
  void give_next();
  Fill swap_and_deliver();
  bool wait(std::chrono::microseconds period);
  void run();
  void stop();

  const Driver driver_;
  const Buffers buffers_;
  std::byte* const memory_;
  const std::chrono::microseconds period_;
  const std::function<void(const Chunk&)> deliver_;

  uint32_t given_ = 0;  // halves, so far
  bool lost_data_ = false;
  std::exception_ptr failure_;

  std::mutex lock_;
  std::condition_variable asked_to_stop_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace aqlprof::stream
