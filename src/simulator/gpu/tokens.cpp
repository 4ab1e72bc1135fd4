#include "simulator/gpu/tokens.h"

#include <array>

// Each token is its type's code, then fields shifted to their first bit. The gfx9 layouts are Linux's
// SQ_THREAD_TRACE_WORD_*; the others are those of ROCm's rocprof-trace-decoder.

namespace aqlprof::sim::gpu {
namespace {

namespace gfx9 {

enum Type : uint64_t { kMisc = 0, kReg = 2, kWaveStart = 3, kWaveEnd = 6, kInst = 10, kIssue = 13 };
constexpr uint64_t kStep = 1 << 4;
constexpr uint64_t kUserDataWrite = 3 << 10 | 1 << 15;
constexpr uint64_t kIssued = 2;
constexpr std::array<uint64_t, 5> kOperations = {0, 1, 5, 2, 3};  // by Instruction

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
  kHeader = 0b0010001,
};
constexpr std::array<uint64_t, 5> kOperations = {0x01, 0x00, 0, 0x2F, 0x31};  // by Instruction

}  // namespace rdna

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

void TokenStream::header(const Processor& detailed, uint32_t simd, bool double_buffered) {
  if (is_gfx9()) return;
  constexpr uint64_t kDoublePrecisionRate = 6;  // one in 32
  put(rdna::kHeader | target_.token_layout << 7 | simd << 13 | detailed.number << 15 | detailed.array << 19 |
          kDoublePrecisionRate << 28 | uint64_t{double_buffered} << 43,
      64);
}

void TokenStream::wave_start(const WaveSlot& wave) {
  if (is_gfx9()) return put(gfx9::kWaveStart | gfx9::kStep | gfx9::place(wave), 32);
  put(rdna::kWaveStart | 1 << 5 | wave.processor.array << 7 | wave.simd << 8 | wave.processor.number << 10 |
          wave.slot << (is_gfx12() ? 15 : 13),
      32);
}

void TokenStream::wave_end(const WaveSlot& wave) {
  if (is_gfx9()) return put(gfx9::kWaveEnd | gfx9::kStep | gfx9::place(wave), 16);
  put(rdna::kWaveEnd | 1 << 5 | wave.processor.array << 8 | wave.simd << 9 | wave.processor.number << 11 |
          wave.slot << 15,
      20);
}

void TokenStream::instruction(const WaveSlot& wave, Instruction instruction) {
  const auto number = static_cast<size_t>(instruction);
  if (is_gfx9()) {
    put(gfx9::kIssue | gfx9::kStep | wave.simd << 5 | gfx9::kIssued << (8 + 2 * wave.slot), 32);
    put(gfx9::kInst | gfx9::kStep | wave.slot << 5 | wave.simd << 9 | gfx9::kOperations[number] << 11, 16);
  } else if (instruction == Instruction::kVectorAlu) {
    put(rdna::kValuInst | 1 << 3 | wave.slot << 7, 12);
  } else if (is_gfx12()) {
    put(rdna::kInst | 1 << 3 | wave.slot << 7 | rdna::kOperations[number] << 12, 20);
  } else {
    put(rdna::kInst | 1 << 4 | wave.slot << 8 | rdna::kOperations[number] << 13, 20);
  }
}

void TokenStream::register_write(uint32_t address, uint32_t value) {
  const uint64_t write = uint64_t{address & 0xFFFF} << 16 | uint64_t{value} << 32;
  put(write | (is_gfx9() ? gfx9::kReg | gfx9::kStep | gfx9::kUserDataWrite : rdna::kReg | 1 << 4), 64);
}

void TokenStream::pause() {
  if (is_gfx9()) return put(gfx9::kMisc | 16 << 4, 16);
  // This token's field counts from 4.
  for (int i = 0; i < 4; ++i) put(rdna::kShortTime | 12 << 4, 8);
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
