// The layout of the PM4 packets that compute queues understand.
#pragma once

#include <cstdint>

namespace aqlprof::pm4 {

enum Opcode : uint32_t {
  kNop = 0x10,
  kPredExec = 0x23,
  kWriteData = 0x37,
  kWaitRegMem = 0x3C,
  kIndirectBuffer = 0x3F,
  kCopyData = 0x40,
  kEventWrite = 0x46,
  kAcquireMem = 0x58,
  kSetShReg = 0x76,
  kSetUconfigReg = 0x79,
};

// `dwords` includes the header.
constexpr uint32_t header(Opcode opcode, uint32_t dwords) {
  return 3U << 30 | (dwords - 2) << 16 | opcode << 8;
}
constexpr bool is_header(uint32_t word) { return word >> 30 == 3; }
constexpr uint32_t opcode_of(uint32_t header) { return header >> 8 & 0xFF; }
// The largest count means a header with no body.
constexpr uint32_t dwords_of(uint32_t header) { return (((header >> 16) + 1) & 0x3FFF) + 1; }

constexpr uint32_t low(uint64_t value) { return static_cast<uint32_t>(value); }
constexpr uint32_t high(uint64_t value) { return static_cast<uint32_t>(value >> 32); }
constexpr uint64_t join(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

// Ranges of register addresses, each with its own way of being written.
struct Space {
  uint32_t first, size;
  constexpr bool holds(uint64_t address) const { return address - first < size; }
};
constexpr Space kPrivilegedSpace{0x2000, 0x8000};
constexpr Space kShaderSpace{0x2C00, 0x400};
constexpr Space kUserSpace{0xC000, 0x4000};

// A register of an I/O die, reached over the system management network.
constexpr uint64_t kRemoteRegister = uint64_t{1} << 32;
constexpr int kRemoteDieShift = 30;

namespace pred_exec {
constexpr uint32_t kMaxDwords = 0x3FFF;
constexpr int kXccShift = 24;
}  // namespace pred_exec

namespace copy_data {
enum Location : uint32_t {
  kRegister = 0,
  kSourceMemory = 1,
  kCachedMemory = 2,
  kPerfCounter = 4,
  kImmediate = 5,  // as a source
  kMemory = 5,     // as a destination
  kGpuClock = 9,
};
constexpr uint32_t kLocationMask = 0xF;
constexpr int kDestinationShift = 8;
constexpr uint32_t k64Bits = 1 << 16;
constexpr uint32_t kConfirm = 1 << 20;
constexpr uint32_t cache_policy(uint32_t policy) { return policy << 13 | policy << 25; }
}  // namespace copy_data

namespace write_data {
constexpr uint32_t kOneAddress = 1 << 16;
constexpr uint32_t kConfirm = 1 << 20;
}  // namespace write_data

enum EventWord : uint32_t {
  kCsPartialFlush = 0x07 | 4 << 8,
  kThreadTraceFinish = 0x37,
};

namespace wait_reg_mem {
constexpr uint32_t kEqual = 3;
constexpr uint32_t kFunctionMask = 7;
constexpr uint32_t kInMemory = 1 << 4;
}  // namespace wait_reg_mem

namespace acquire_mem {
constexpr int kUnitShift = 8;
constexpr uint32_t kPollInterval = 0x10;
// CP_COHER_CNTL: write back and invalidate L2; invalidate the vector, scalar and instruction caches.
constexpr uint32_t kCoherActions = 1 << 18 | 1 << 23 | 1 << 22 | 1 << 27 | 1 << 29;
// GCR_CNTL: write back GL2, in forward order.
constexpr uint32_t kGcrActions = 1 << 15 | 1 << 16;
}  // namespace acquire_mem

namespace indirect_buffer {
constexpr uint32_t kMaxDwords = 0xFFFFF;
constexpr uint32_t kValid = 1 << 23;
constexpr int kCachePolicyShift = 28;
}  // namespace indirect_buffer

}  // namespace aqlprof::pm4
