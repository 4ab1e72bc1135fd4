// A load from outside LDS gives 0 on hardware, and some right programs load one element too many and then
// throw it away. So such a load is an error only once its value, or one computed from it, leaves the vector
// unit.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "simulator/execute/events.h"
#include "simulator/execute/memory.h"

namespace aqlprof::sim::execute {

struct Wave;

// Those of one wave.
class StrayLoads {
 public:
  struct Use {
    const Instruction& load;
    Violation violation;
  };

  bool empty() const { return values_.empty(); }
  void clear() { values_.clear(); }

  // The instruction that is being executed has made this access, into these registers.
  void add(const Access& outside, size_t lds_bytes, Registers to);
  // After each instruction. Throws a Use.
  void follow(const Wave& wave, const Instruction& instruction, uint64_t exec);

 private:
  struct Load {
    const Instruction* instruction = nullptr;  // null until it has ended
    uint32_t bytes;
    size_t lds_bytes;
    Addresses addresses;
  };

  // Lanes of a register that depend on a load.
  struct Value {
    uint16_t vector;
    uint64_t lanes;
    std::shared_ptr<Load> load;
  };

  void derive(const Wave& wave, const isa::Syntax& part, uint64_t exec, std::vector<Value>& derived) const;
  void refuse_reads(const Instruction& instruction, uint64_t exec) const;

  std::vector<Value> values_;
};

}  // namespace aqlprof::sim::execute
