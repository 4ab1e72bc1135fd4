// gfx9 follows SQ_THREAD_TRACE_WORD_* in Linux's gc_9_0_sh_mask.h. Later generations follow the layouts
// published in AMD's rocprof-trace-decoder and in tinygrad.
#include "profiler/decode/layout.h"

#include <initializer_list>
#include <optional>
#include <string_view>

namespace aqlprof::decode {
namespace {

using enum Action;
using enum InstructionClass;

struct TokenRow {
  std::string_view pattern;  // the token's lowest bits, highest first
  int length;                // in bits
  Field step;                // the time since the token before
  Action action = kNone;
  Field opcode = {};
  std::optional<InstructionClass> instruction = {};  // of a token with no opcode
  int step_base = 0;
};

struct OpcodeRow {
  int first, last;
  std::optional<InstructionClass> instruction;
};

// For opcodes that report a replay, a grant, or the work of the neighbouring SIMD.
constexpr std::optional<InstructionClass> kNotIssued;

// Most tokens of these kinds say nothing that we use, and the scanner need not stop for them.
constexpr std::uint32_t bits_that_matter(Action action) {
  switch (action) {
    case kGfx9Status:
      return 0xE000;  // any kind but a step of time
    case kStatus:
      return 0x10000;  // the loss
    case kRegister:
      return 0x80000000;  // an address as high as the user-data registers'
    case kIssue:
      return kIssueOddStates << kIssueStates.low;
    default:
      return 0;
  }
}

// Later rows replace earlier ones. A step counts units of 2^step_scale cycles.
constexpr void set_tokens(Layout& layout, int step_scale, std::initializer_list<TokenRow> rows) {
  for (const TokenRow& row : rows) {
    Token token{.action = row.action,
                .nibbles = static_cast<std::uint8_t>(row.length / 4),
                .step_shift = static_cast<std::uint8_t>(row.step.low - step_scale),
                .step_base = static_cast<std::uint8_t>(row.step_base),
                .step_mask = static_cast<std::uint16_t>(row.step.mask() << step_scale),
                .opcode_shift = row.opcode.low,
                .opcode_mask = static_cast<std::uint8_t>(row.opcode.mask())};
    token.acts_on_bits = bits_that_matter(row.action);
    token.always_acts = row.action != kNone && token.acts_on_bits == 0;
    if (row.opcode.width != 0) token.class_base = 0;
    if (row.instruction) token.class_base = kOpcodes + static_cast<int>(*row.instruction);

    for_first_bytes(row.pattern, [&](std::size_t byte) { layout.tokens[byte] = token; });
  }
}

constexpr void set_opcodes(Layout& layout, std::initializer_list<OpcodeRow> rows) {
  for (const OpcodeRow& row : rows) {
    for (int opcode = row.first; opcode <= row.last; ++opcode) {
      layout.classes[opcode] = row.instruction ? static_cast<std::uint8_t>(*row.instruction) : kNoInstruction;
    }
  }
}

constexpr Layout blank_layout() {
  Layout layout{};
  set_opcodes(layout, {{0, kOpcodes - 1, kOther}});
  for (std::uint8_t fixed = 0; fixed <= kNoInstruction; ++fixed) layout.classes[kOpcodes + fixed] = fixed;
  return layout;
}

// clang-format off
constexpr Layout gfx9_layout() {
  Layout layout = blank_layout();
  set_tokens(layout, 2, {
      {"0000", 16, bits(4, 11), kGfx9Status},
      {"0001", 64, bit(4), kGfx9Clock},
      {"0010", 64, bit(4), kRegister},
      {"0011", 32, bit(4), kWaveStart},
      {"0100", 16, bit(4)},                       // wave allocation
      {"0101", 48, bit(4)},                       // privileged compute register
      {"0110", 16, bit(4), kWaveEnd},
      {"0111", 16, bit(4)},                       // event
      {"1000", 16, bit(4)},                       // compute event
      {"1001", 16, bit(4)},                       // graphics event
      {"1010", 16, bit(4), kNone, bits(11, 15)},  // instruction
      {"1011", 64, bit(4)},                       // program counter
      {"1100", 48, bit(4)},                       // data from a shader
      {"1101", 32, bit(4), kIssue},
      {"1110", 64, bit(4), kCounters},
      {"1111", 48, bit(4)},                       // compute register
  });
  set_opcodes(layout, {
      {0, 0, kSmem},        {1, 1, kSalu},     {2, 3, kVmem},   {4, 4, kFlat},        {5, 5, kValu},
      {6, 6, kLds},         {7, 7, kBranch},   {10, 11, kNotIssued},                  {12, 13, kBranch},
      {14, 14, kFlat},      {15, 15, kMessage},{16, 16, kSmem}, {17, 17, kSalu},      {18, 18, kValu},
      {19, 24, kNotIssued}, {28, 28, kMatrix},
  });
  layout.start = layout.end = {.sa = bit(5), .cu = bits(6, 9), .simd = bits(14, 15), .slot = bits(10, 13)};
  layout.slots = 10;
  layout.context_switch = {bits(22, 28), 65, 127};
  layout.status_is_loss = {0xE000, 0x4000};
  return layout;
}

constexpr Layout gfx10_layout() {
  Layout layout = blank_layout();
  set_tokens(layout, 0, {
      {    "0000",  4, {}, kPadding},
      { "0000001", 64, {}, kTime},
      { "0010001", 64, {}, kHeader},
      { "0100001", 64, bits(8, 10)},                      // program counter
      { "0110001", 64, bits(7, 8)},                       // utilisation
      { "1010001", 24, bits(7, 15), kStatus},
      {"01100001", 24, bits(8, 10)},                      // event
      {"11100001", 32, bits(8, 10)},                      // event with an id
      { "1110001", 64, bits(7, 9)},                       // draw or dispatch
      {     "010", 20, bits(4, 6), kNone, bits(13, 19)},  // instruction
      {     "011", 12, bits(3, 5), kNone, {}, kValu},
      {   "00100", 24, bits(5, 7), kImmediates},
      {   "10100", 24, bits(5, 7)},                       // waves ready
      {   "00101", 20, bits(5, 7)},                       // wave allocation
      {   "10101", 20, bits(5, 7), kWaveEnd},
      {   "00110", 52, bits(5, 7)},                       // data from a shader
      {   "10110", 28, bits(5, 7)},                       // a byte from a shader
      {    "1000",  8, bits(4, 7), kNone, {}, {}, 4},     // a short wait
      {    "1001", 64, bits(4, 6), kRegister},
      {   "01100", 32, bits(5, 6), kWaveStart},
      {   "11100", 48, bits(5, 6), kWaveStart},
      {    "1101", 12, bits(4, 6), kNone, {}, kImmediate},
      {    "1110",  8, bits(4, 5)},                       // an ALU starts work
      {    "1111",  8, bits(4, 5)},                       // a memory unit starts work
  });
  set_opcodes(layout, {
      {0, 0, kSalu},     {1, 2, kSmem},      {3, 5, kBranch},   {7, 7, kSalu},   {9, 9, kMessage},
      {10, 18, kValu},   {19, 19, kMessage}, {30, 34, kFlat},   {35, 40, kVmem}, {41, 46, kLds},
      {47, 78, kVmem},   {79, 102, kNotIssued},                 {103, 106, kVmem},
      {110, 111, kLds},  {112, 113, kSalu},
  });
  layout.start = {.sa = bit(7), .cu = bits(10, 12), .simd = bits(8, 9), .slot = bits(13, 17)};
  layout.end = {.sa = bit(8), .cu = bits(11, 13), .simd = bits(9, 10), .slot = bits(15, 19)};
  layout.slots = 32;
  layout.context_switch = {bits(25, 31), 66, 89};
  layout.time = {.value = bits(16, 63), .is_step = {0xC000, 0x4000}, .is_real_time = {0xC000, 0x8000}};
  layout.status_is_loss = {0x10000, 0x10000};
  return layout;
}

constexpr Layout gfx11_layout() {
  Layout layout = gfx10_layout();
  set_tokens(layout, 0, {
      {"0000001", 48, {}, kTime},
      {"0110001", 48, bits(7, 8)},   // utilisation
      {"1010001", 24, bits(7, 15)},  // status, which no longer reports a loss
  });
  set_opcodes(layout, {
      {28, 32, kFlat},     {33, 40, kVmem},  {114, 114, kSalu}, {115, 116, kValu},
      {117, 117, kBranch}, {118, 118, kLds}, {119, 119, kNotIssued},
  });
  layout.time = {.value = bits(12, 47), .is_step = {0x200, 0}, .is_real_time = {0x300, 0x200},
                 .is_loss = {0x300, 0x100}};
  return layout;
}

constexpr Layout gfx12_layout() {
  Layout layout = gfx11_layout();
  set_tokens(layout, 0, {
      {"0000001", 64, {}, kTime},
      {"0100001", 72, bits(8, 10)},                      // program counter
      {    "010", 20, bits(3, 5), kNone, bits(12, 19)},  // instruction
      {  "00101", 24, bits(5, 7)},                       // wave allocation
      {   "0110",  4, {}, kUndefined},
      {"0000110", 56, bits(7, 9)},                       // data from a shader
      {"1000110", 32, bits(7, 9)},                       // a byte from a shader
      {"1100110", 24, bits(7, 9)},                       // active lanes of one wave
      { "010110", 48, bits(6, 8)},                       // active lanes of three
      {  "11100", 40, bits(5, 6), kWaveStartWithTail},
  });
  set_opcodes(layout, {
      {120, 120, kNotIssued}, {121, 121, kLds},    {122, 122, kMessage}, {135, 137, kSalu},
      {138, 138, kMessage},   {140, 143, kMatrix}, {146, 147, kValu},    {150, 151, kSmem},
      {152, 152, kSalu},      {153, 153, kValu},   {155, 156, kSalu},    {188, 221, kNotIssued},
      {222, 255, kVmem},
  });
  layout.start.cu = bits(10, 13);
  layout.start.slot = bits(15, 19);
  layout.end.cu = bits(11, 14);
  layout.time = {.value = bits(12, 63), .is_step = {0x80, 0}, .is_real_time = {0x180, 0x80},
                 .is_loss = {0x180, 0x100}};
  return layout;
}
// clang-format on

}  // namespace

const Layout& layout_of(Generation generation) {
  static constexpr std::array kLayouts = {gfx9_layout(), gfx10_layout(), gfx11_layout(), gfx12_layout()};
  return kLayouts.at(static_cast<int>(generation) - static_cast<int>(Generation::kGfx9));
}

}  // namespace aqlprof::decode
