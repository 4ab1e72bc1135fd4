// Sorts the tokens of the SIMDs that were traced in detail into the steps of their waves.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "profiler/decode/layout.h"
#include "profiler/decode/opcodes.h"
#include "profiler/decode/steps.h"

namespace aqlprof::decode {

class StepReader {
 public:
  StepReader(Generation generation, const StepOptions& options);

  void header(std::uint64_t word);
  // Any token; those that say nothing of instructions are ignored.
  void token(std::uint64_t word, std::uint64_t time) {
    if (const Reader reader = readers_[word & 0xFF]) (this->*reader)(word, time);
  }
  void start(const Place& place, std::uint64_t word, std::uint64_t time);
  // The wave is being saved or restored, by code that is not its own.
  void switch_context(const Place& place, std::uint64_t time);
  void end(const Place& place, std::uint64_t time);
  void gap(std::uint64_t time);
  // No more will be heard of the waves that are running.
  void abandon();

 private:
  using Reader = void (StepReader::*)(std::uint64_t word, std::uint64_t time);

  struct Slot : TracedWave {
    bool is_open = false;
    bool has_ended = false;  // but the address of a jump is still to come
    bool in_trap = false;
    std::optional<std::uint64_t> ready;
    std::uint32_t jumps_without_address = 0;
  };

  void read_register(std::uint64_t word, std::uint64_t time);
  void read_address(std::uint64_t word, std::uint64_t time);
  void read_instruction(std::uint64_t word, std::uint64_t time);
  void read_valu(std::uint64_t word, std::uint64_t time);
  void read_immediate(std::uint64_t word, std::uint64_t time);
  void read_immediates(std::uint64_t word, std::uint64_t time);
  void read_ready(std::uint64_t word, std::uint64_t time);
  void read_gfx9_register(std::uint64_t word, std::uint64_t time);
  void read_gfx9_address(std::uint64_t word, std::uint64_t time);
  void read_gfx9_issue(std::uint64_t word, std::uint64_t time);
  void read_gfx9_kind(std::uint64_t word, std::uint64_t time);

  Slot* slot_at(const Place& place);
  Slot& gfx9_slot(std::uint64_t simd, std::uint64_t number) { return slots_[simd * kSlotsOfSimd + number]; }
  void open(Slot& slot, std::uint64_t time);
  void close(Slot& slot);
  void add(Slot& slot, StepKind kind, std::uint32_t cycles, std::uint64_t time);
  void resume(Slot& slot, std::uint64_t time);
  void set_address(Slot& slot, std::uint64_t address, std::uint64_t time);
  void set_entry(std::uint64_t pipe, std::uint64_t address, std::uint64_t value);

  static constexpr std::size_t kSlotsOfSimd = 32;

  const Generation generation_;
  StepListener& listener_;
  std::array<Reader, 256> readers_{};  // by a token's first byte
  std::array<OpcodeMeaning, 256> opcodes_;
  Field dispatcher_;  // in a wave's start token
  Place detailed_;
  std::array<std::array<std::uint64_t, 2>, 8> entries_{};  // COMPUTE_PGM_LO and _HI of each pipe
  std::uint64_t gfx9_phase_ = 0;                           // which of four cycles is the first SIMD's turn
  std::array<Slot, TracedWave::kMost> slots_;
};

}  // namespace aqlprof::decode
