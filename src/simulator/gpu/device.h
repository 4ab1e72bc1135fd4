// One simulated GPU: its command processors and the registers behind them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "simulator/gpu/host.h"
#include "simulator/gpu/silicon.h"
#include "simulator/gpu/waves.h"

namespace aqlprof::sim::gpu {

class Activity;
class Floorplan;
struct Probes;
class Streamer;

using DispatchId = uint64_t;

// Safe to call from many threads, and no call waits. Every call but the constructor may throw a Fault.
class Device {
 public:
  // Throws std::invalid_argument for a target or a shape that cannot be modelled.
  Device(const Silicon& silicon, Host& host);
  ~Device();

  // Runs a vendor-specific AQL packet (all 64 bytes): the indirect buffer that it names, on every XCC.
  void run_packet(QueueId queue, const void* packet);
  // Runs the PM4 commands at a GPU address, on every XCC.
  void run(QueueId queue, uint64_t address, uint32_t dwords);

  const Floorplan& floorplan() const;
  Probes probes();
  // COMPUTE_PERFCOUNT_ENABLE, without which shader counters see no dispatch.
  bool counts_compute();

  // A dispatch is counted and traced when it ends: in end_dispatch, or earlier if commands on its queue
  // wait for idle. End it as late as the barriers allow, so that a missing wait shows.
  DispatchId begin_dispatch(QueueId queue, std::shared_ptr<Activity> activity);
  // The same for a kernel that is not executed, whose activity is a pattern.
  DispatchId begin_dispatch(QueueId queue, const Dispatch& dispatch);
  // False while the waves are stalled until the host swaps a trace buffer. Then go on with other
  // packets as far as barriers allow, and call again.
  [[nodiscard]] bool end_dispatch(DispatchId dispatch);

  // What commands write stays in the GPU's cache until they flush it, or until this is called. Call it
  // for a release fence of system scope, and before the runtime's copy kernels read memory.
  void write_back();

  // The driver's side of streaming counters.
  void with_streamer(const std::function<void(Streamer&)>& use);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aqlprof::sim::gpu
