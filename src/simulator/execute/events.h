// What execution shows to those who count, trace and check it. They watch, and change nothing.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/syntax.h"
#include "simulator/execute/traits.h"
#include "simulator/execute/waits.h"

namespace aqlprof::sim::execute {

using Triple = std::array<uint32_t, 3>;

// In the numbering of isa/syntax.h.
struct Registers {
  uint16_t first;
  uint16_t count;
};

// Decoded once, and shared by all waves.
struct Instruction {
  uint64_t address = 0;
  uint32_t size = 0;
  std::string text;
  std::vector<isa::Syntax> parts;  // two if it is a dual issue
  // Those that the text names. An accumulator is in both.
  std::vector<Registers> reads;
  std::vector<Registers> writes;
  Traits traits;
  Waits waits;
};

// One piece of memory for each lane. A scalar access has lane 0 alone.
struct Access {
  enum class Space : uint8_t { kGlobal, kLds, kScratch };
  enum class Kind : uint8_t { kLoad, kStore, kAtomic };

  Space space;
  Kind kind;
  uint32_t bytes;
  uint64_t lanes;  // a bit each; those that a buffer's bounds turn away are left out
  // By lane. In LDS they count from the workgroup's first byte, and in scratch from the work-item's.
  const uint64_t* addresses;
  // What a vector store or atomic brings: its first register by lane, and 64 words on, its next. Else null.
  const uint32_t* data = nullptr;
};

// An instruction that a wave has just executed.
struct Step {
  const Instruction& instruction;
  uint32_t wave;  // within its workgroup
  uint64_t exec;  // as the instruction found it
  bool jumped;
  // Two for the likes of ds_read2; one for each space that a flat instruction reached.
  std::span<const Access> accesses;
};

// Work-item i, with x changing fastest, is lane i % wave_size of wave i / wave_size.
struct Workgroup {
  uint64_t number;  // in the order of dispatch, from 0
  Triple id;
  Triple size;  // smaller at the grid's edges
  uint32_t wave_size;
  uint32_t waves;

  uint32_t items() const { return size[0] * size[1] * size[2]; }
  Triple item(uint32_t wave, uint32_t lane) const {
    const uint32_t flat = wave * wave_size + lane;
    return {flat % size[0], flat / size[0] % size[1], flat / size[0] / size[1]};
  }
};

// Where in a dispatch something happened.
struct Site {
  uint64_t address = 0;     // of the instruction
  std::string instruction;  // empty if it could not be decoded
  Triple workgroup{};
  Triple work_item{};
};

// Why a dispatch was stopped.
struct Report {
  std::string problem;
  Site site;
  std::optional<Site> other;        // the other party to a race, or the load that was not waited for
  std::optional<uint64_t> address;  // of global memory, if `problem` is that no allocation holds it
};

// Thrown by an instruction or an observer, to stop the dispatch. The interpreter adds the site.
struct Violation {
  std::string problem;
  std::optional<uint32_t> lane;  // else the first active one
  std::optional<Site> other;
  std::optional<uint64_t> address;
};

// Called by one thread at a time, while other threads run other workgroups. Each wave runs to its next
// barrier, in the order of their numbers, but for those that take so long that they may be waiting for
// another.
class WorkgroupObserver {
 public:
  virtual ~WorkgroupObserver() = default;

  virtual void step(const Step& step) = 0;
  // All waves that have not ended have reached a barrier, and now go on.
  virtual void barrier() {}
  // After the last step. A dispatch's workgroups retire one at a time, in the order of their numbers, so what
  // they add to shared state here does not depend on the host's threads. It may throw a Report.
  virtual void retire() {}
};

// Watches one dispatch.
class Observer {
 public:
  virtual ~Observer() = default;

  // Called for one workgroup at a time, in the order of their numbers, but maybe while another retires.
  // Null leaves the workgroup unwatched.
  virtual std::unique_ptr<WorkgroupObserver> watch(const Workgroup& workgroup) = 0;
};

}  // namespace aqlprof::sim::execute
