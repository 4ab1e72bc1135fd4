#include "simulator/driver/stream_request.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <thread>
#include <utility>

#include "simulator/driver/session.h"
#include "simulator/gpu/streamer.h"

namespace aqlprof::sim::driver {
namespace {

enum StreamOperation : uint32_t { kAcquireStream, kReleaseStream, kSwapBuffer };

struct BufferHeader {
  uint32_t version = 4;  // 0.4
  uint32_t bytes_copied = 0, lost_data = 0;
  uint32_t reserved[5] = {};
};

uint64_t bytes_waiting(gpu::Device& device) {
  uint64_t bytes = 0;
  device.with_streamer([&](gpu::Streamer& streamer) { bytes = streamer.most_bytes_waiting(); });
  return bytes;
}

}  // namespace

int StreamRequest::answer(Arguments& arguments) {
  const auto is_mainline = [](const Chip& chip) { return chip.profiler_request == "mainline"; };
  bool offered = std::ranges::none_of(machine_chips(), is_mainline);
  device_.with_streamer([&](gpu::Streamer& streamer) { offered = offered && streamer.exists(); });
  if (!offered) return EINVAL;

  const std::lock_guard lock(mutex_);
  if (arguments.operation == kAcquireStream) return std::exchange(acquired_, true) ? EBUSY : 0;
  if (!acquired_) return EINVAL;
  if (arguments.operation == kSwapBuffer) return swap(arguments);
  if (arguments.operation != kReleaseStream) return EINVAL;
  set_buffer(nullptr, 0);
  acquired_ = false;
  return 0;
}

int StreamRequest::swap(Arguments& arguments) {
  const size_t part_bytes = arguments.buffer_bytes / xccs_ / sizeof(BufferHeader) * sizeof(BufferHeader);
  if (part_bytes <= sizeof(BufferHeader)) return EINVAL;
  arguments.bytes_copied = arguments.lost_data = 0;
  if (buffer_ != nullptr) {
    // When a timeout expires, the real driver has copied only from a ring that was half full.
    finish_buffer(arguments.timeout_ms == 0 || wait_until_filled(arguments.timeout_ms) ||
                      bytes_waiting(device_) >= gpu::StreamRing::kBytes / 2,
                  arguments);
  }
  set_buffer(reinterpret_cast<std::byte*>(arguments.buffer), part_bytes);
  return 0;
}

// Leaves the time that remains.
bool StreamRequest::wait_until_filled(uint32_t& timeout_ms) const {
  for (; timeout_ms > 0; --timeout_ms) {
    if (bytes_waiting(device_) >= part_bytes_ - sizeof(BufferHeader)) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

void StreamRequest::finish_buffer(bool copies_ring, Arguments& arguments) const {
  device_.with_streamer([&](gpu::Streamer& streamer) {
    for (uint32_t xcc = 0; xcc < xccs_; ++xcc) {
      std::byte* part = buffer_ + xcc * part_bytes_;
      const auto taken = streamer.take(
          xcc, {part + sizeof(BufferHeader), copies_ring ? part_bytes_ - sizeof(BufferHeader) : 0});
      const BufferHeader header{.bytes_copied = taken.bytes, .lost_data = taken.lost_data};
      std::memcpy(part, &header, sizeof header);
      arguments.bytes_copied += header.bytes_copied;
      arguments.lost_data += header.lost_data;
    }
  });
}

// The first buffer resets the stream, and a null one stops it.
void StreamRequest::set_buffer(std::byte* buffer, size_t part_bytes) {
  if ((buffer == nullptr) != (buffer_ == nullptr)) {
    device_.with_streamer([&](gpu::Streamer& streamer) { streamer.set_rings(buffer != nullptr); });
  }
  buffer_ = buffer;
  part_bytes_ = part_bytes;
}

}  // namespace aqlprof::sim::driver
