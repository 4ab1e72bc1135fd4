// One simulated GPU: its command processors and the registers behind them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace aqlprof::sim::gpu {

// The silicon that a Device stands for.
struct Silicon {
  std::string target;  // such as "gfx90a"
  uint32_t xccs = 1;
  uint32_t engines_per_xcc = 1;
  uint32_t arrays_per_engine = 1;
  // The active CUs of each array, a bit each (a WGP is two bits). XCC by XCC, then engine by engine.
  std::vector<uint32_t> cu_masks;
  // Every counter reads 0, as on an RDNA chip whose power level is `auto`.
  bool counters_gated = false;
};

// What a Device needs from the machine round it. Called with the Device's lock held.
class Host {
 public:
  virtual ~Host() = default;

  // Where [address, address + size) is in this process; null unless all of it is mapped for this GPU.
  virtual std::byte* translate(uint64_t address, size_t size) = 0;
  // May commands be fetched from this mapped address? Always, if the runtime has no executable flag.
  virtual bool executable(uint64_t address) = 0;
  // The GPU's real-time counter, which runs at 100 MHz.
  virtual uint64_t clock() = 0;
};

// A failed check. The message has the cause, then the offending packet, disassembled.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Dispatch {
  std::array<uint32_t, 3> grid{1, 1, 1};  // in work-items
  std::array<uint32_t, 3> workgroup{1, 1, 1};
  uint32_t wave_size = 64;
};

using QueueId = uint64_t;  // any number that tells a GPU's queues apart
using DispatchId = uint64_t;

// Safe to call from many threads. Every call but the constructor may throw a Fault.
class Device {
 public:
  // Throws std::invalid_argument for a target or a shape that cannot be modelled.
  Device(const Silicon& silicon, Host& host);
  ~Device();

  // Runs a vendor-specific AQL packet (all 64 bytes): the indirect buffer that it names, on every XCC.
  void run_packet(QueueId queue, const void* packet);
  // Runs the PM4 commands at a GPU address, on every XCC.
  void run(QueueId queue, uint64_t address, uint32_t dwords);

  // A dispatch is counted and traced when it ends: in end_dispatch, or earlier if commands on its queue
  // wait for idle. End it as late as the barriers allow, so that a missing wait shows.
  DispatchId begin_dispatch(QueueId queue, const Dispatch& dispatch);
  // False while the waves are stalled until the host swaps a trace buffer. Then go on with other
  // packets as far as barriers allow, and call again.
  [[nodiscard]] bool end_dispatch(DispatchId dispatch);

  // What commands write stays in the GPU's cache until they flush it, or until this is called. Call it
  // for a release fence of system scope, and before the runtime's copy kernels read memory.
  void write_back();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aqlprof::sim::gpu
