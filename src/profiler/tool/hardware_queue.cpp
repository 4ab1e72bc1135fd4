#include "profiler/tool/hardware_queue.h"

#include <atomic>
#include <thread>

namespace aqlprof::tool {

void HardwareQueue::write(std::span<const Packet> packets) {
  const CoreApiTable& core = hsa_.core;
  auto* const ring = static_cast<Packet*>(queue_->base_address);
  while (!packets.empty()) {
    const auto batch = packets.first(std::min<size_t>(packets.size(), queue_->size / 2));
    packets = packets.subspan(batch.size());
    uint64_t index = core.hsa_queue_add_write_index_relaxed_fn(queue_, batch.size());
    while (index + batch.size() - core.hsa_queue_load_read_index_scacquire_fn(queue_) > queue_->size) {
      std::this_thread::yield();
    }
    for (const Packet& packet : batch) {
      Packet& slot = ring[index++ & (queue_->size - 1)];
      slot.setup = packet.setup;
      slot.body = packet.body;
      slot.completion = packet.completion;
      std::atomic_ref(slot.header).store(packet.header, std::memory_order_release);
    }
    core.hsa_signal_store_screlease_fn(queue_->doorbell_signal, static_cast<hsa_signal_value_t>(index - 1));
  }
}

}  // namespace aqlprof::tool
