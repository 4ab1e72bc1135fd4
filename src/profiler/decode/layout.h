// Each generation's tokens, as data. A trace is a little-endian stream of 4-bit nibbles, in which the
// first byte of a token tells its kind and length.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "profiler/decode/records.h"

namespace aqlprof::decode {

struct Field {
  std::uint8_t low = 0;
  std::uint8_t width = 0;

  constexpr std::uint64_t mask() const { return (std::uint64_t{1} << width) - 1; }
  constexpr std::uint64_t of(std::uint64_t token) const { return (token >> low) & mask(); }
};

// From the lowest bit to the highest, inclusive.
constexpr Field bits(int low, int high) {
  return {static_cast<std::uint8_t>(low), static_cast<std::uint8_t>(high - low + 1)};
}
constexpr Field bit(int position) { return bits(position, position); }

// Every first byte of a token whose lowest bits are the pattern, such as "0110".
template <class Use>
constexpr void for_first_bytes(std::string_view pattern, Use use) {
  std::size_t byte = 0;
  for (const char digit : pattern) byte = 2 * byte + (digit - '0');
  for (; byte < 256; byte += std::size_t{1} << pattern.size()) use(byte);
}

// What a token asks for, besides moving the clock and counting an instruction.
enum class Action : std::uint8_t {
  kNone,
  kUndefined,
  kPadding,
  kHeader,
  kWaveStart,
  kWaveStartWithTail,  // a byte longer if kHasTail is set
  kWaveEnd,
  kImmediates,  // a bit for each slot
  kIssue,       // two bits for each slot
  kRegister,
  kTime,        // a long step of the clock, or a sample of the real-time clock
  kStatus,      // may say that data was lost
  kGfx9Status,  // may also say that the clock stood still
  kGfx9Clock,   // the absolute time of the last such stop
  kCounters,
};

// Instructions are counted without a branch: every token has an entry in Layout::classes.
inline constexpr std::uint8_t kNoInstruction = kInstructionClassNames.size();
inline constexpr int kOpcodes = 256;

struct Token {
  Action action = Action::kUndefined;
  std::uint8_t nibbles = 1;
  std::uint8_t step_shift = 0;
  std::uint8_t step_base = 0;
  std::uint16_t step_mask = 0;
  std::uint8_t opcode_shift = 0;
  std::uint8_t opcode_mask = 0;
  std::uint16_t class_base = kOpcodes + kNoInstruction;
  bool always_acts = true;
  std::uint32_t acts_on_bits = 0;

  constexpr bool acts(std::uint64_t word) const { return ((word & acts_on_bits) | always_acts) != 0; }
  constexpr std::uint64_t cycles(std::uint64_t word) const {
    return ((word >> step_shift) & step_mask) + step_base;
  }
  constexpr std::size_t class_index(std::uint64_t word) const {
    return class_base + ((word >> opcode_shift) & opcode_mask);
  }
};

struct PlaceFields {
  Field sa, cu, simd, slot;
};

// Holds for a token whose bits under the mask have the value. The default never holds.
struct Match {
  std::uint64_t mask = 0;
  std::uint64_t value = 1;

  constexpr bool operator()(std::uint64_t token) const { return (token & mask) == value; }
};

struct TimeFields {
  Field value;
  Match is_step, is_real_time, is_loss;
};

// A wave that is being saved or restored repeats its start token, with a code in place of its thread count.
struct ContextSwitch {
  Field code;
  std::uint8_t first, last;
};

struct Layout {
  std::array<Token, 256> tokens;                                    // by first byte
  std::array<std::uint8_t, kOpcodes + kNoInstruction + 1> classes;  // by Token::class_index
  PlaceFields start, end;
  std::uint32_t slots;  // on a SIMD
  ContextSwitch context_switch;
  TimeFields time;
  Match status_is_loss;
};

const Layout& layout_of(Generation generation);

// Fields that are the same wherever their token exists.
inline constexpr Field kHasTail = bit(32);
inline constexpr Field kImmediateSlots = bits(8, 23);
inline constexpr Field kIssueStates = bits(8, 27);
inline constexpr std::uint32_t kIssueOddStates = 0x55555;  // the lower bit of each
inline constexpr Field kRegisterAddress = bits(16, 31);
inline constexpr Field kRegisterValue = bits(32, 63);
inline constexpr Field kGfx9ClockReserved = bits(5, 15);
inline constexpr Field kGfx9ClockValue = bits(16, 63);
inline constexpr Match kGfx9ClockStopped = {0xE00F, 0x2000};

}  // namespace aqlprof::decode
