#include "simulator/gpu/tokens.h"

#include <algorithm>
#include <array>
#include <utility>

// Each token is its type's code, then fields shifted to their first bit. The gfx9 layouts are Linux's
// SQ_THREAD_TRACE_WORD_*; the others are those of ROCm's rocprof-trace-decoder.

namespace aqlprof::sim::gpu {
namespace {

namespace gfx9 {

enum Type : uint64_t {
  kMisc = 0,
  kReg = 2,
  kWaveStart = 3,
  kWaveEnd = 6,
  kInst = 10,
  kInstPc = 11,
  kIssue = 13,
  kPerf = 14,
  kRegCs = 15,
};
enum IssueState : uint64_t { kStalled = 1, kIssued = 2, kIssuedAtOnce = 3 };
constexpr uint64_t kUserDataWrite = 3 << 10 | 1 << 15;
constexpr uint64_t kLargestSample = (1 << 13) - 1;

uint64_t issue(const WaveSlot& wave, IssueState state) {
  return kIssue | wave.simd << 5 | state << (8 + 2 * wave.slot);
}

uint64_t place(const WaveSlot& wave) {
  return wave.processor.array << 5 | wave.processor.number << 6 | wave.slot << 10 | wave.simd << 14;
}

}  // namespace gfx9

namespace rdna {

enum Type : uint64_t {
  kInst = 0b010,
  kValuInst = 0b011,
  kShortTime = 0b1000,
  kReg = 0b1001,
  kWaveStart = 0b01100,
  kWaveEnd = 0b10101,
  kWaveReady = 0b10100,
  kImmediate = 0b1101,
  kHeader = 0b0010001,
  kNewPc = 0b0100001,
  kMisc = 0b1010001,
};

}  // namespace rdna

// Compute registers, counted from the first.
constexpr uint64_t kProgramLow = 0xC;
constexpr uint64_t kProgramHigh = 0xD;

// By Instruction, then by generation.
constexpr uint8_t kNoToken = UINT8_MAX;
constexpr std::array<uint8_t, 4> kOpcodes[] = {
    {0, 1, 1, 1},                        // kScalarLoad
    {16, 2, 2, 2},                       // kScalarStore
    {1, 0, 0, 0},                        // kScalarAlu
    {5, 10, 10, 10},                     // kVectorAlu
    {5, 11, 11, 11},                     // kTranscendental
    {28, 15, 15, 141},                   // kMatrix
    {2, 47, 47, 47},                     // kVectorLoad
    {3, 49, 49, 49},                     // kVectorStore
    {14, 35, 33, 33},                    // kGlobalLoad
    {4, 37, 36, 36},                     // kGlobalStore
    {14, 30, 28, 28},                    // kFlatLoad
    {4, 32, 29, 29},                     // kFlatStore
    {6, 41, 41, 41},                     // kLdsLoad
    {6, 43, 43, 43},                     // kLdsStore
    {12, 3, 3, 3},                       // kBranchTaken
    {13, 4, 4, 4},                       // kBranchNotTaken
    {7, 5, 5, 5},                        // kJump
    {15, 9, 9, 9},                       // kMessage
    {15, 19, 19, 19},                    // kBarrier
    {15, 19, 19, 122},                   // kBarrierSignal
    {15, 19, 19, 19},                    // kBarrierWait
    {15, kNoToken, kNoToken, kNoToken},  // kEnd
};

}  // namespace

void TokenStream::put(uint64_t token, uint32_t bits) {
  for (; bits > 0; bits -= 4, token >>= 4) {
    if (half_byte_) {
      bytes_.back() |= (token & 0xF) << 4;
    } else {
      bytes_.push_back(token & 0xF);
    }
    half_byte_ = !half_byte_;
  }
}

// The time that the next token is to carry. Where its field is too short, tokens of time alone go first.
uint64_t TokenStream::step(uint64_t most) {
  if (!due_) return 1;
  uint64_t steps = *due_ - std::min(*due_, now_);
  now_ += steps;
  while (steps > most) {
    const uint64_t part = std::min<uint64_t>(steps, is_gfx9() ? 255 : 511);
    wait(part);
    steps -= part;
  }
  return steps;
}

void TokenStream::wait(uint64_t steps) {
  if (is_gfx9()) return put(gfx9::kMisc | steps << 4, 16);
  // The short token's field counts from 4.
  if (steps >= 4 && steps < 20) return put(rdna::kShortTime | (steps - 4) << 4, 8);
  put(rdna::kMisc | steps << 7, 24);
}

void TokenStream::set_time(uint64_t cycles) { due_ = is_gfx9() ? cycles / 4 : cycles; }

void TokenStream::header(const Processor& detailed, uint32_t simd, bool double_buffered, bool barrier_waits) {
  if (is_gfx9()) return;
  constexpr uint64_t kDoublePrecisionRate = 6;  // one in 32
  put(rdna::kHeader | target_.token_layout << 7 | simd << 13 | detailed.number << 15 | detailed.array << 19 |
          kDoublePrecisionRate << 28 | uint64_t{double_buffered} << 43 | uint64_t{!barrier_waits} << 59,
      64);
}

// These tokens, and those of a wave's start, name the first pipe of the first compute engine.
void TokenStream::program(uint64_t entry) {
  for (const auto& [address, value] :
       {std::pair(kProgramLow, entry >> 8 & UINT32_MAX), std::pair(kProgramHigh, entry >> 40)}) {
    if (is_gfx9()) {
      put(gfx9::kRegCs | step(1) << 4 | 1 << 7 | address << 9 | value << 16, 48);
    } else {
      put(rdna::kReg | step(7) << 4 | 1 << 9 | 1 << 15 | address << 16 | value << 32, 64);
    }
  }
}

void TokenStream::wave_start(const WaveSlot& wave) {
  if (is_gfx9()) return put(gfx9::kWaveStart | step(1) << 4 | gfx9::place(wave), 32);
  put(rdna::kWaveStart | step(3) << 5 | wave.processor.array << 7 | wave.simd << 8 |
          wave.processor.number << 10 | (is_gfx12() ? wave.slot << 15 | 1 << 22 : wave.slot << 13 | 1 << 23),
      32);
}

void TokenStream::wave_end(const WaveSlot& wave) {
  if (is_gfx9()) return put(gfx9::kWaveEnd | step(1) << 4 | gfx9::place(wave), 16);
  put(rdna::kWaveEnd | step(7) << 5 | wave.processor.array << 8 | wave.simd << 9 |
          wave.processor.number << 11 | wave.slot << 15,
      20);
}

void TokenStream::instruction(const WaveSlot& wave, Instruction instruction) {
  if (instruction == Instruction::kImmediate) {
    if (is_gfx9()) return put(gfx9::issue(wave, gfx9::kIssuedAtOnce) | step(1) << 4, 32);
    return put(rdna::kImmediate | step(7) << 4 | wave.slot << 7, 12);
  }
  const uint64_t opcode = kOpcodes[static_cast<size_t>(instruction)][static_cast<size_t>(target_.generation)];
  if (opcode == kNoToken) return;
  if (is_gfx9()) {
    put(gfx9::issue(wave, gfx9::kIssued) | step(1) << 4, 32);
    put(gfx9::kInst | step(1) << 4 | wave.slot << 5 | wave.simd << 9 | opcode << 11, 16);
  } else if (instruction == Instruction::kVectorAlu) {
    put(rdna::kValuInst | step(7) << 3 | wave.slot << 7, 12);
  } else if (is_gfx12()) {
    put(rdna::kInst | step(7) << 3 | wave.slot << 7 | opcode << 12, 20);
  } else {
    put(rdna::kInst | step(7) << 4 | wave.slot << 8 | opcode << 13, 20);
  }
}

void TokenStream::stall(const WaveSlot& wave) {
  if (is_gfx9()) return put(gfx9::issue(wave, gfx9::kStalled) | step(1) << 4, 32);
  // The token has no bits for the last slots of RDNA 1.
  if (wave.slot < 16) put(rdna::kWaveReady | step(7) << 5 | 1 << (8 + wave.slot), 24);
}

void TokenStream::new_pc(const WaveSlot& wave, uint64_t address) {
  if (is_gfx9())
    return put(gfx9::kInstPc | step(1) << 4 | wave.slot << 5 | wave.simd << 9 | address / 4 << 16, 64);
  put(rdna::kNewPc | step(7) << 8 | wave.slot << 11, 16);
  put(address / 4, is_gfx12() ? 56 : 48);
}

void TokenStream::sample(uint32_t cu, uint32_t bank, const std::array<uint64_t, 4>& values) {
  uint64_t token = gfx9::kPerf | step(1) << 4 | cu << 6 | bank << 10;
  for (size_t at = 0; at < values.size(); ++at)
    token |= std::min(values[at], gfx9::kLargestSample) << (12 + 13 * at);
  put(token, 64);
}

void TokenStream::register_write(uint32_t address, uint32_t value) {
  const uint64_t write = uint64_t{address & 0xFFFF} << 16 | uint64_t{value} << 32;
  put(write | step(1) << 4 | (is_gfx9() ? gfx9::kReg | gfx9::kUserDataWrite : rdna::kReg), 64);
}

void TokenStream::pause() {
  for (int part = 0; part < (is_gfx9() ? 1 : 4); ++part) wait(16);
}

void TokenStream::append(std::span<const uint8_t> lines) {
  half_byte_ = false;
  bytes_.insert(bytes_.end(), lines.begin(), lines.end());
}

// Zeros are tokens that do nothing.
void TokenStream::pad_line() {
  half_byte_ = false;
  bytes_.resize((bytes_.size() + kTraceLine - 1) / kTraceLine * kTraceLine);
}

std::span<const uint8_t> TokenStream::lines() const {
  return std::span(bytes_).first((bytes_.size() - (half_byte_ ? 1 : 0)) / kTraceLine * kTraceLine);
}

void TokenStream::take(size_t bytes) { bytes_.erase(bytes_.begin(), bytes_.begin() + bytes); }

void TokenStream::clear() {
  bytes_.clear();
  half_byte_ = false;
}

}  // namespace aqlprof::sim::gpu
