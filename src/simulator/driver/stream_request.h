// The request for streaming counters (SPM), which AMD's packaged driver has and Linux's own lacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

#include "simulator/gpu/device.h"

namespace aqlprof::sim::driver {

// Of one GPU. Safe to call from many threads.
class StreamRequest {
 public:
  static constexpr uint32_t kNumber = 0x84;

  struct Arguments {
    uint64_t buffer;
    uint32_t buffer_bytes, operation, timeout_ms, gpu_id, bytes_copied, lost_data;
  };

  StreamRequest(gpu::Device& device, uint32_t xccs) : device_(device), xccs_(xccs) {}

  // Returns 0, or an errno.
  int answer(Arguments& arguments);

 private:
  int swap(Arguments& arguments);
  bool wait_until_filled(uint32_t& timeout_ms) const;
  void finish_buffer(bool copies_ring, Arguments& arguments) const;
  void set_buffer(std::byte* buffer, size_t part_bytes);

  gpu::Device& device_;
  const uint32_t xccs_;
  std::mutex mutex_;
  bool acquired_ = false;
  std::byte* buffer_ = nullptr;
  size_t part_bytes_ = 0;  // for each XCC
};

}  // namespace aqlprof::sim::driver
