#include "profiler/sampling/submit.h"

#include <chrono>
#include <memory>
#include <stdexcept>

#include "profiler/tool/enable_packet.h"
#include "profiler/tool/hardware_queue.h"

namespace aqlprof::sampling {

void run_packets(const tool::Runtime& hsa, hsa_queue_t* queue, std::vector<tool::Packet> packets) {
  constexpr uint64_t kTicksBetweenLooks = 100'000'000;
  hsa_signal_t done{};
  hsa.check(hsa.core.hsa_signal_create_fn(1, 0, nullptr, &done), "cannot make a signal");
  packets.insert(packets.begin(), tool::fence());
  packets.push_back(tool::fence(done));
  tool::write_packets(hsa, queue, packets);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (hsa.core.hsa_signal_wait_scacquire_fn(done, HSA_SIGNAL_CONDITION_EQ, 0, kTicksBetweenLooks,
                                               HSA_WAIT_STATE_BLOCKED) != 0) {
    // The signal stays, as the GPU may yet write to it.
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("the GPU has not answered for a minute");
  }
  hsa.core.hsa_signal_destroy_fn(done);
}

void enable_counting(const tool::Runtime& hsa, hsa_agent_t gpu, hsa_queue_t* queue) {
  tool::GpuMemory memory(hsa, gpu);
  // Not freed after a failure, as the GPU may yet read its commands.
  auto* const enable = new tool::EnablePacket(gpu, memory);
  run_packets(hsa, queue, {enable->packet()});
  delete enable;
}

}  // namespace aqlprof::sampling
