// Writes thread-trace tokens in each generation's layout. It shares nothing with the decoder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simulator/gpu/floorplan.h"

namespace aqlprof::sim::gpu {

// The trace unit writes memory in lines of this many bytes.
inline constexpr uint32_t kTraceLine = 32;

struct WaveSlot {
  Processor processor;
  uint32_t simd;
  uint32_t slot;
};

enum class Instruction { kScalarLoad, kScalarAlu, kVectorAlu, kVectorLoad, kVectorStore };

// Every token advances time by one step: four cycles on gfx9, and one from gfx10 on.
class TokenStream {
 public:
  explicit TokenStream(const Target& target) : target_(target) {}

  // From gfx10 on, a trace opens by naming the layout and the SIMD that is traced in detail.
  void header(const Processor& detailed, uint32_t simd, bool double_buffered);
  void wave_start(const WaveSlot& wave);
  void wave_end(const WaveSlot& wave);
  void instruction(const WaveSlot& wave, Instruction instruction);
  void register_write(uint32_t address, uint32_t value);
  // Lets 64 cycles pass.
  void pause();
  void pad_line();

  // The whole lines that have not been taken yet.
  std::span<const uint8_t> lines() const;
  void take(size_t bytes);
  void clear();

 private:
  bool is_gfx9() const { return target_.generation == Generation::kGfx9; }
  bool is_gfx12() const { return target_.generation == Generation::kGfx12; }
  void put(uint64_t token, uint32_t bits);

  const Target& target_;
  std::vector<uint8_t> bytes_;
  bool half_byte_ = false;  // the last byte has only its low four bits
};

}  // namespace aqlprof::sim::gpu
