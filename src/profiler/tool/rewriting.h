// Notices when another profiler, between us and the GPU, rewrites our packets.
//
// While rocprofiler-sdk records, it gives a dispatch a signal of its own, and moves ours to a barrier behind
// it. The times in our signal are then the barrier's.
#pragma once

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>

#include <atomic>

#include "profiler/tool/hardware_queue.h"

namespace aqlprof::tool {

class RewriteWatch {
 public:
  // An intercept queue answers a marker packet with the queue that it wraps.
  void watch(const Runtime& hsa, HardwareQueue& queue) {
    const auto& doorbell = *reinterpret_cast<const amd_signal_t*>(queue.get()->doorbell_signal.handle);
    if (!hsa.has_intercept_markers || doorbell.kind != AMD_SIGNAL_KIND_USER) return;
    const auto answer = [](const Marker* marker, hsa_queue_t* wrapped, uint64_t /*index*/) {
      marker->asker->wrapped_ = reinterpret_cast<const amd_queue_t*>(wrapped);
    };
    const auto packet = std::bit_cast<Packet>(Marker{.callback = answer, .asker = this});
    queue.write({&packet, 1});
  }

  bool is_intercepted() const { return wrapped_ != nullptr; }

  // How many packets the GPU has been given. Only if is_intercepted().
  uint64_t delivered() const { return wrapped_.load()->write_dispatch_id; }

 private:
  struct Marker {
    uint16_t header = HSA_PACKET_TYPE_VENDOR_SPECIFIC;
    Format format = Format::kInterceptMarker;
    std::array<uint8_t, 5> reserved{};
    void (*callback)(const Marker*, hsa_queue_t*, uint64_t) = nullptr;
    RewriteWatch* asker = nullptr;
    std::array<uint64_t, 5> unused{};
  };

  std::atomic<const amd_queue_t*> wrapped_ = nullptr;
};

}  // namespace aqlprof::tool
