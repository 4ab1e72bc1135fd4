// The state of one wave, on which instructions act.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "isa/syntax.h"
#include "simulator/execute/lanes.h"
#include "simulator/execute/memory.h"
#include "simulator/execute/stray_loads.h"

namespace aqlprof::sim::execute {

// One of a GPU's barriers between workgroups.
struct GridBarrier {
  std::mutex mutex;
  uint32_t arrived = 0;
  std::atomic<uint32_t> round = 0;
};
using GridBarriers = std::array<GridBarrier, 64>;

// What the waves of a workgroup have in common.
struct Shared {
  Memory memory;
  GridBarriers& grid_barriers;
  uint32_t signalled = 0;  // waves that have announced themselves to the next barrier
  uint64_t polls = 0;      // how often its waves have done what a waiting wave does
};

struct Wave {
  enum class State : uint8_t { kRunning, kAtBarrier, kAtGridBarrier, kEnded };

  // Two more scalar registers take what is written to `null`.
  static constexpr uint16_t kDiscarded = 128;
  // An operand that starts at the last register still has room for all of its own.
  static constexpr uint32_t kLongestOperand = 32;
  static constexpr uint32_t kVectorRegisters = isa::kRegisters - isa::kFirstVector;

  Wave(Shared& shared, uint32_t size, uint32_t number) : shared(shared), size(size), number(number) {}

  Row& row(uint32_t vector) { return vectors[(vector - isa::kFirstVector) % kVectorRegisters]; }

  uint64_t pair(uint16_t first) const { return scalars[first] | uint64_t{scalars[first + 1]} << 32; }
  void set_pair(uint16_t first, uint64_t value) {
    scalars[first] = static_cast<uint32_t>(value);
    scalars[first + 1] = value >> 32;
  }

  // A mask of lanes takes one register in a wave of 32, and two in one of 64.
  uint64_t mask(uint16_t first) const { return size == 32 ? scalars[first] : pair(first); }
  void set_mask(uint16_t first, uint64_t lanes) {
    scalars[first] = static_cast<uint32_t>(lanes);
    if (size == 64) scalars[first + 1] = lanes >> 32;
  }
  uint64_t exec() const { return mask(isa::kExec); }
  uint32_t m0() const { return scalars[isa::kM0]; }

  void jump(uint64_t address) {
    pc = address;
    jumped = true;
  }

  Shared& shared;
  const uint32_t size;
  const uint32_t number;  // within the workgroup

  State state = State::kRunning;
  uint64_t pc = 0;  // of the next instruction
  bool jumped = false;
  bool scc = false;
  uint32_t mode = 0;   // the MODE register
  uint64_t clock = 0;  // in cycles. It follows the wave's own work, so that every run reads the same times
  // gfx9 can add an index to the registers of three sources and of the destination.
  std::array<uint8_t, 4> index_offsets{};
  const GridBarrier* grid_barrier = nullptr;
  uint32_t grid_round = 0;
  StrayLoads strays;

  std::array<uint32_t, kDiscarded + 2> scalars{};
  // Not cleared here, so that only those in use take memory.
  std::unique_ptr<Row[]> vectors{new Row[kVectorRegisters + kLongestOperand]};
};

}  // namespace aqlprof::sim::execute
