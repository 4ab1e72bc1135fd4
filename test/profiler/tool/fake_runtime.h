// Just enough of an HSA runtime for a Device and its Queues, with a GPU that the caller drives.
#pragma once

#include <hsa/amd_hsa_signal.h>

#include <atomic>
#include <vector>

#include "profiler/tool/queue.h"

namespace aqlprof::test {

const tool::Runtime& fake_runtime();

class FakeSignal {
 public:
  hsa_signal_t handle() { return {reinterpret_cast<uint64_t>(&signal_)}; }
  bool fired();
  void wait_and_rearm();
  const amd_signal_t& raw() const { return signal_; }

 private:
  amd_signal_t signal_{.kind = AMD_SIGNAL_KIND_USER, .value = 1};
};

// A hardware queue. An instant one runs packets as the doorbell rings.
struct FakeRing : hsa_queue_t {
  explicit FakeRing(bool is_instant);

  size_t waiting() const { return rung - read; }

  // Runs up to `count` packets, and returns them. A dispatch starts at tick 1000 and ends at 3000.
  std::vector<tool::Packet> run(size_t count = SIZE_MAX);
  const tool::Packet& run_one();

  const bool instant;
  amd_signal_t doorbell{.kind = AMD_SIGNAL_KIND_DOORBELL};
  std::vector<tool::Packet> slots;
  uint64_t reserved = 0;
  std::atomic<uint64_t> rung = 0;
  std::atomic<uint64_t> read = 0;
};

// What the runtime gives when it is asked for a queue. It is instant.
FakeRing& spare_ring();

// An application's queue, and the ring behind it.
class FakeLane {
 public:
  FakeLane(tool::Device& device, bool is_instant);
  void submit(const tool::Packet& packet);
  uint64_t read_index() { return std::atomic_ref(read_index_).load(); }

  FakeRing ring;
  tool::Queue queue;

 private:
  tool::CallLog& calls_;
  uint64_t submitted_ = 0;
  uint64_t read_index_ = 0;
};

// Kernel 1 is called `kernel_1`, and so on.
tool::Packet fake_dispatch(uint64_t kernel, hsa_signal_t completion = {});

}  // namespace aqlprof::test
