// What the opcode of an instruction token stands for.
#pragma once

#include <array>
#include <cstdint>

#include "profiler/decode/records.h"
#include "profiler/decode/steps.h"

namespace aqlprof::decode {

struct OpcodeMeaning {
  StepKind kind = StepKind::kUnknown;  // which here means that no instruction of this wave was issued
  std::uint32_t cycles = 0;
};

// The rates are the cycles of a double-precision operation, and the factor for a slow one.
std::array<OpcodeMeaning, 256> opcode_meanings(Generation generation, std::uint32_t double_rate,
                                               std::uint32_t slow_factor);

}  // namespace aqlprof::decode
