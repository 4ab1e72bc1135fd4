// The chip's CUs: when they have room for a workgroup, how fast their units work, and what each has counted.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "simulator/model/issue_clock.h"
#include "simulator/model/l2.h"

namespace aqlprof::sim::model {

// A wave's time on a SIMD.
struct Stay {
  uint32_t simd = 0;
  uint32_t slot = 0;
  uint64_t end = 0;
  AluLoad load;
};

// Takes one workgroup after another through admit, share and release.
class Processors {
 public:
  explicit Processors(const Layout& layout) : layout_(layout), launchers_(layout.engines()) {}

  // Gives the waves their slots, and returns when they start.
  uint64_t admit(const Seat& seat, std::span<Stay> waves);
  // Queues the workgroup's work behind that of those before it. `counts` is by CU.
  void share(Client& client, std::span<const Stay> waves, std::span<const Counts> counts);
  // Left to itself, the workgroup would have ended at `own_end`.
  void release(const Client& client, uint64_t own_end, std::span<const Stay> waves,
               std::span<const Counts> counts);
  // Works out the counts that depend on the whole dispatch. Returns when the last wave has ended.
  uint64_t finish();

  // Null for a processor that has had no wave.
  const Counts* counts(const Seat& seat, uint32_t cu) const;

 private:
  struct Simd {
    std::vector<uint64_t> slots;  // when each is free
    Pipe vector;
    Pipe side;
    Pipe scalar;
  };

  struct Cu {
    Counts counts;
    Pipe lds;
    Pipe address_unit;
    Coverage busy;
    Coverage held_up;  // by the L2 or by memory
  };

  struct Processor {
    explicit Processor(const Layout& layout);

    std::vector<uint64_t> workgroups;  // when the room for each is free
    std::array<Simd, gpu::kSimds> simds;
    std::vector<Cu> cus;
  };

  struct Launcher {
    uint64_t free = 0;
    uint64_t stalled = 0;  // for want of room
  };

  static void finish(Cu& cu);

  const Layout& layout_;
  Sparse<Processor> processors_;
  std::vector<Launcher> launchers_;  // by engine
  uint64_t end_ = 0;
};

}  // namespace aqlprof::sim::model
