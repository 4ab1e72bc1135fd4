// Writes thread-trace tokens in each generation's layout. It shares nothing with the decoder.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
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

// The kinds that a trace tells apart. kVectorLoad and kVectorStore are those of buffers.
// clang-format off
enum class Instruction : uint8_t {
  kScalarLoad, kScalarStore, kScalarAlu, kVectorAlu, kTranscendental, kMatrix,
  kVectorLoad, kVectorStore, kGlobalLoad, kGlobalStore, kFlatLoad, kFlatStore, kLdsLoad, kLdsStore,
  kBranchTaken, kBranchNotTaken, kJump, kMessage, kBarrier, kBarrierSignal, kBarrierWait, kEnd, kImmediate,
};
// clang-format on

// Until a time is set, every token advances time by one step: four cycles on gfx9, and one from gfx10 on.
class TokenStream {
 public:
  explicit TokenStream(const Target& target) : target_(target) {}

  // From gfx10 on, a trace opens by naming the layout and the SIMD that is traced in detail.
  void header(const Processor& detailed, uint32_t simd, bool double_buffered, bool barrier_waits);
  // Of the tokens that follow, in cycles since a time was first set.
  void set_time(uint64_t cycles);
  // The writes that tell the next waves where to start.
  void program(uint64_t entry);
  void wave_start(const WaveSlot& wave);
  void wave_end(const WaveSlot& wave);
  void instruction(const WaveSlot& wave, Instruction instruction);
  // The wave is ready for its next instruction, and has to wait for its unit.
  void stall(const WaveSlot& wave);
  // Follows a jump.
  void new_pc(const WaveSlot& wave, uint64_t address);
  // Only gfx9 has these.
  void sample(uint32_t cu, uint32_t bank, const std::array<uint64_t, 4>& values);
  void register_write(uint32_t address, uint32_t value);
  // Lets 64 cycles pass.
  void pause();
  void pad_line();
  // Whole lines of another stream.
  void append(std::span<const uint8_t> lines);

  // The whole lines that have not been taken yet.
  std::span<const uint8_t> lines() const;
  void take(size_t bytes);
  void clear();

 private:
  bool is_gfx9() const { return target_.generation == Generation::kGfx9; }
  bool is_gfx12() const { return target_.generation == Generation::kGfx12; }
  void put(uint64_t token, uint32_t bits);
  uint64_t step(uint64_t most);
  void wait(uint64_t steps);

  const Target& target_;
  std::vector<uint8_t> bytes_;
  bool half_byte_ = false;       // the last byte has only its low four bits
  std::optional<uint64_t> due_;  // in steps, as is `now_`
  uint64_t now_ = 0;
};

}  // namespace aqlprof::sim::gpu
