// Writes the tokens of waves that run paths.S, on the first SIMD of the first CU.
#pragma once

#include <filesystem>
#include <string_view>

#include "isa/code_object.h"
#include "profiler/decode/traces.h"

namespace aqlprof::decode {

inline std::filesystem::path paths_code(Generation generation) {
  const char* target =
      std::array{"gfx900", "gfx1030", "gfx1100", "gfx1201"}[static_cast<int>(generation) - 9];
  return std::filesystem::path(PATHS_KERNEL_DIR) / (target + std::string(".hsaco"));
}

// Each instruction is issued four cycles after the token before it.
class WaveTokens {
 public:
  static constexpr std::uint64_t kBase = 0x7f12'3450'0000;

  struct Opcode {
    int gfx9, later;
  };
  static constexpr Opcode kSmem{0, 1}, kSalu{1, 0}, kValu{5, -1}, kLds{6, 41}, kStore{4, 36}, kTaken{12, 3},
      kNotTaken{13, 4}, kJump{7, 5}, kTrap{29, 6}, kReturn{7, 117}, kReplay{23, 91};

  explicit WaveTokens(Generation generation) : trace(generation), generation_(generation) {}

  std::uint64_t address_of(std::string_view symbol) const {
    return kBase + std::ranges::find(code_.symbols(), symbol, &isa::Symbol::name)->address;
  }
  // Of the store after the call.
  std::uint64_t return_address() const {
    return address_of("looping") + (generation_ >= Generation::kGfx11 ? 32 : 28);
  }

  WaveTokens& load(std::uint32_t id) {
    trace.signature()
        .pair(2, kBase & UINT32_MAX)
        .pair(3, kBase >> 32)
        .pair(1, 0x10000)
        .pair(4, 0)
        .pair(0, id << 2);
    return *this;
  }

  WaveTokens& start(std::uint64_t entry) {
    for (const std::uint64_t high : {0, 1}) {
      const std::uint64_t value = entry >> (8 + 32 * high) & UINT32_MAX;
      is_gfx9() ? trace.token(48, 0x8F | (0xC + high) << 9 | value << 16)
                : trace.token(64, 0x8009 | (0xC + high) << 16 | value << 32);
    }
    trace.start({.slot = slot});
    return *this;
  }
  WaveTokens& start(std::string_view kernel) { return start(address_of(kernel)); }

  WaveTokens& issue() { return state(2, 1); }
  WaveTokens& kind(Opcode opcode) {
    trace.token(16, 0xA | slot << 5 | opcode.gfx9 << 11);
    return *this;
  }

  WaveTokens& step(Opcode opcode) {
    if (is_gfx9()) return issue().kind(opcode);
    if (opcode.later < 0) {
      trace.token(12, 0x23 | slot << 7);
    } else {
      const int shift = generation_ == Generation::kGfx12 ? 0 : 1;
      trace.token(20, 2 | (0x20 | slot << 7 | opcode.later << 12) << shift);
    }
    return *this;
  }

  WaveTokens& immediate() {
    if (is_gfx9()) return state(3, 1);
    trace.token(12, 0x4D | slot << 7);
    return *this;
  }

  WaveTokens& stall() {
    if (is_gfx9()) return state(1, 0);
    trace.token(24, 0x14 | 0x100 << slot);
    return *this;
  }

  WaveTokens& wait(std::uint64_t cycles) {
    trace.wait(cycles);
    return *this;
  }

  WaveTokens& address(std::uint64_t target) {
    is_gfx9() ? trace.token(64, 0xB | slot << 5 | target << 14)
              : trace.token(generation_ == Generation::kGfx12 ? 72 : 64, 0x21 | slot << 11 | target << 14);
    return *this;
  }

  WaveTokens& barrier() { return step({15, generation_ == Generation::kGfx12 ? 122 : 19}); }

  WaveTokens& end() {
    is_gfx9() ? step({15}) : wait(4);
    trace.end({.slot = slot});
    return *this;
  }

  // The parts of the kernel `looping`.
  WaveTokens& prologue() { return step(kSmem).immediate(); }
  WaveTokens& turn(bool is_last) { return step(kValu).step(kSalu).step(is_last ? kNotTaken : kTaken); }
  WaveTokens& epilogue() {
    return step(kJump)
        .address(address_of("helper"))
        .step(kLds)
        .step(kJump)
        .address(return_address())
        .step(kStore)
        .end();
  }
  WaveTokens& looping(int turns) {
    start("looping").prologue();
    for (int i = 1; i <= turns; ++i) turn(i == turns);
    return epilogue();
  }

  Trace trace;
  std::uint64_t slot = 0;

 private:
  bool is_gfx9() const { return generation_ == Generation::kGfx9; }

  WaveTokens& state(std::uint64_t state, std::uint64_t turns) {
    trace.token(32, 0xD | turns << 4 | state << (8 + 2 * slot));
    return *this;
  }

  Generation generation_;
  isa::CodeObject code_{paths_code(generation_)};
};

}  // namespace aqlprof::decode
