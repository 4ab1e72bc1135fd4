#include "profiler/tool/hardware_queue.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>
#include <stdexcept>
#include <thread>

namespace aqlprof::tool {
namespace {

// If another profiler intercepts the queue, ROCR 7.2 overruns a buffer with more than 256 packets at once.
constexpr size_t kMostAtOnce = 128;

// A ring may be in device memory, where a later store can overtake an earlier one.
void fence_stores() {
#if defined(__x86_64__)
  __builtin_ia32_sfence();
#elif defined(__aarch64__)
  __asm__ volatile("dmb oshst" ::: "memory");
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

}  // namespace

void write_packets(const Runtime& hsa, hsa_queue_t* queue, std::span<const Packet> packets) {
  const CoreApiTable& core = hsa.core;
  const auto slot = [&](uint64_t index) -> Packet& {
    return static_cast<Packet*>(queue->base_address)[index & (queue->size - 1)];
  };
  while (!packets.empty()) {
    const auto batch = packets.first(std::min({packets.size(), size_t{queue->size / 2}, kMostAtOnce}));
    packets = packets.subspan(batch.size());
    const uint64_t first = core.hsa_queue_add_write_index_relaxed_fn(queue, batch.size());
    const uint64_t end = first + batch.size();
    while (end - core.hsa_queue_load_read_index_scacquire_fn(queue) > queue->size) std::this_thread::yield();
    for (size_t i = 0; i < batch.size(); ++i) {
      Packet& written = slot(first + i);
      written.setup = batch[i].setup;
      written.body = batch[i].body;
      written.completion = batch[i].completion;
    }
    fence_stores();
    for (size_t i = 0; i < batch.size(); ++i) {
      std::atomic_ref(slot(first + i).header).store(batch[i].header, std::memory_order_release);
    }
    core.hsa_signal_store_screlease_fn(queue->doorbell_signal, static_cast<hsa_signal_value_t>(end - 1));
  }
}

void run_packets(const Runtime& hsa, hsa_agent_t agent, std::span<const Packet> packets) {
  hsa_queue_t* created = nullptr;
  hsa.check(hsa.core.hsa_queue_create_fn(agent, HardwareQueue::kSlots, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr,
                                         0, 0, &created),
            "cannot create a queue");
  std::optional<HardwareQueue> queue(std::in_place, hsa, created);
  hsa_signal_t done{};
  hsa.check(hsa.core.hsa_signal_create_fn(1, 0, nullptr, &done), "cannot create a signal");
  const Packet last = fence(done);
  queue->write(packets);
  queue->write({&last, 1});

  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  bool ended = false;
  while (!ended && std::chrono::steady_clock::now() < deadline) {
    ended = hsa.core.hsa_signal_wait_scacquire_fn(done, HSA_SIGNAL_CONDITION_LT, 1, hsa.clock_hz / 10,
                                                  HSA_WAIT_STATE_BLOCKED) < 1;
  }
  queue.reset();
  hsa.core.hsa_signal_destroy_fn(done);
  if (!ended) throw std::runtime_error("the GPU does not answer");
}

HardwareQueue::HardwareQueue(const Runtime& hsa, hsa_queue_t* queue, Release release)
    : hsa_(hsa), queue_(queue), release_(release ? std::move(release) : hsa.core.hsa_queue_destroy_fn) {}

}  // namespace aqlprof::tool
