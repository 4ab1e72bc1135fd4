// A buffer's descriptor, as four scalar registers hold it.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>

#include "simulator/execute/instruction_set.h"

namespace aqlprof::sim::execute {

struct Buffer {
  // What a kernel gets for its scratch. It is known by its address, at which no memory is.
  static constexpr std::array<uint32_t, 4> kScratch = {0, 1U << 31, UINT32_MAX, 1U << 23};

  // The first of the operand's four registers.
  static uint16_t operand(Decoding& decoding, size_t position) {
    const isa::Operand& registers = decoding.operand(position);
    if (registers.is_vector() || registers.count != 4) throw std::invalid_argument("it has no descriptor");
    decoding.note_read(registers);
    return registers.first;
  }

  Buffer(const Wave& wave, uint16_t first)
      : address(wave.pair(first) & 0xffff'ffff'ffff),
        stride(wave.scalars[first + 1] >> 16 & 0x3fff),
        swizzle(wave.scalars[first + 1] >> 30),
        records(wave.scalars[first + 2]),
        index_stride(8 << (wave.scalars[first + 3] >> 21 & 3)),
        adds_lane((wave.scalars[first + 3] >> 23 & 1) != 0),
        bounds(wave.scalars[first + 3] >> 28 & 3) {}

  bool is_scratch() const { return adds_lane && address <= UINT32_MAX; }

  uint64_t address;
  uint32_t stride;
  uint32_t swizzle;  // before gfx11, only its upper bit
  uint32_t records;
  uint32_t index_stride;
  bool adds_lane;
  uint32_t bounds;  // OOB_SELECT, from gfx10 on
};

}  // namespace aqlprof::sim::execute
