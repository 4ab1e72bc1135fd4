// The packet processor of one AQL queue.
#pragma once

#include <hsa/amd_hsa_signal.h>
#include <linux/kfd_ioctl.h>

#include <deque>
#include <optional>

#include "simulator/driver/attached_gpu.h"
#include "simulator/driver/events.h"
#include "simulator/driver/kernel_run.h"
#include "simulator/driver/packet.h"

namespace aqlprof::sim::driver {

class Queue {
 public:
  Queue(uint32_t id, AttachedGpu& gpu, Events& events, const kfd_ioctl_create_queue_args& args);

  AttachedGpu& gpu() const { return gpu_; }

  // Nothing runs until the queue has its doorbell, which must not have been rung yet. Null takes it away.
  void attach_doorbell(uint64_t* doorbell);
  // A queue without a ring is suspended.
  void set_ring(uint64_t address, uint32_t bytes);

  // Starts one packet, or else completes what it can. False if it could do neither. Throws gpu::Fault.
  bool step();

  // Null unless a kernel is being executed. No other packet starts meanwhile.
  const KernelRun* executing() const { return kernel_ ? &*kernel_ : nullptr; }

  // When the oldest running dispatch is due to end.
  std::optional<uint64_t> next_deadline_ns() const;

 private:
  // A packet that has started and not completed.
  struct Running {
    uint16_t header = 0;
    hsa_signal_t signal{};
    uint64_t start_ns = 0;
    uint64_t end_ns = 0;
    std::optional<gpu::DispatchId> dispatch;
  };

  bool start_next();
  bool collect_kernel();
  void release_slot();
  bool announced();
  bool dependencies_met(const Packet& packet);
  int64_t value_of(hsa_signal_t signal);
  // False for a barrier, which has nothing to run.
  bool execute(const Packet& packet, Running& running);
  void start_dispatch(const hsa_kernel_dispatch_packet_t& packet, Running& running);
  bool complete_due();
  void complete(const Running& running);

  uint32_t id_;
  AttachedGpu& gpu_;
  Events& events_;
  uint64_t ring_ = 0;
  uint64_t slots_ = 0;
  uint64_t read_index_address_;
  uint64_t read_index_ = 0;
  uint64_t slot_ = 0;  // the address of the packet at that index
  uint64_t* doorbell_ = nullptr;
  uint64_t rung_ = 0;  // packets below this index have been announced
  uint64_t unannounced_since_ns_ = 0;
  std::deque<Running> running_;
  std::optional<KernelRun> kernel_;  // that of the last of them
};

}  // namespace aqlprof::sim::driver
