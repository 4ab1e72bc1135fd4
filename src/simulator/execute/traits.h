// What kind of work an instruction is, for those who count and time it.
#pragma once

#include <cstdint>
#include <span>

#include "isa/syntax.h"
#include "simulator/execute/architecture.h"

namespace aqlprof::sim::execute {

struct Traits {
  // Where it is issued to. Waits, barriers and the like are internal: they never leave the sequencer.
  enum class Unit : uint8_t {
    kInternal,
    kMessage,
    kBranch,
    kSalu,
    kSmem,
    kValu,
    kMatrix,
    kLds,
    kGds,
    kBuffer,
    kGlobal,
    kScratch,
    kGeneric,  // a flat instruction, whose addresses tell its space
  };
  enum class Role : uint8_t {
    kOther,
    kLoad,
    kStore,
    kAtomic,
    kInvalidate,  // the nearest cache
    kJump,        // a call or a return
    kHint,        // it takes no turn of its own
    kAluWait,     // likewise, but it waits for scalar results
    kBarrierSignal,
    kBarrierWait,
    kBarrier,
    kEnd,
  };
  enum class Operation : uint8_t { kNone, kAdd, kMul, kFma, kTranscendental, kInteger, kConversion };
  enum class Number : uint8_t { kF16, kF32, kF64, kBf16, kXf32, kF8, kF6F4, kI8, kI32, kI64, kOther };

  bool is_memory() const { return unit == Unit::kSmem || unit >= Unit::kLds; }
  bool is_vector_memory() const { return unit >= Unit::kBuffer; }

  Unit unit = Unit::kInternal;
  Role role = Role::kOther;

  Operation operation = Operation::kNone;
  Number number = Number::kOther;  // of a matrix instruction, its factors'
  uint8_t elements = 1;            // that each lane works on: 2 if it is packed
  uint32_t matrix_operations = 0;  // multiplications and additions
  // How many turns to issue it takes: a turn is 4 cycles on gfx9, and later 1 for each 32 lanes.
  uint16_t turns = 1;

  bool returns_data = false;
  bool bypasses_l1 = false;
  bool streams = false;  // its data will not be used again
  bool sets_exec = false;
  uint16_t condition = isa::kNull;  // the register that a branch tests, unless that is SCC
};

Traits traits_of(std::span<const isa::Syntax> parts, const Architecture& architecture);

}  // namespace aqlprof::sim::execute
