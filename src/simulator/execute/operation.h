// One instruction, ready to be executed.
#pragma once

#include <cstdint>

#include "simulator/execute/instruction_set.h"

namespace aqlprof::sim::execute {

struct Operation {
  Action action;
  Instruction instruction;
  bool ends_block = false;  // it may jump, or stop the wave
};

// The instruction has its address, size and text. Throws std::logic_error, which says why, if it cannot be
// executed.
Operation operation_of(Instruction instruction, uint32_t first_word, const Architecture& architecture,
                       uint32_t wave_size);

}  // namespace aqlprof::sim::execute
