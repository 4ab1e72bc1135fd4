// The numbers and costs are those of AMD's rocprof-trace-decoder, so that our statistics equal rocprofv3's.
#include "profiler/decode/opcodes.h"

#include <initializer_list>

namespace aqlprof::decode {
namespace {

// Each opcode of a run takes a cycle more than the one before.
struct OpcodeRun {
  int first, last;
  StepKind kind;
  std::uint32_t cycles = 1;
};

}  // namespace

// clang-format off
std::array<OpcodeMeaning, 256> opcode_meanings(Generation generation, std::uint32_t double_rate,
                                               std::uint32_t slow_factor) {
  using K = StepKind;
  std::array<OpcodeMeaning, 256> meanings{};
  const auto set = [&](std::initializer_list<OpcodeRun> runs) {
    for (const OpcodeRun& run : runs) {
      for (int opcode = run.first; opcode <= run.last; ++opcode) {
        meanings[opcode] = {run.kind, run.cycles + (opcode - run.first)};
      }
    }
  };
  const auto set_each = [&](StepKind kind, std::initializer_list<int> opcodes, std::uint32_t cycles = 1) {
    for (const int opcode : opcodes) meanings[opcode] = {kind, cycles};
  };

  if (generation == Generation::kGfx9) {
    // Here `cycles` is the delay with which the token follows the issue.
    set_each(K::kSmem, {0, 16}, 5);
    set_each(K::kSalu, {1, 17}, 5);
    set_each(K::kVmem, {2, 3}, 0);
    set_each(K::kFlat, {4, 14}, 0);
    set_each(K::kValu, {5, 18, 28}, 2);
    set({{6, 6, K::kLds}, {7, 7, K::kJump, 0}, {12, 12, K::kTaken}, {13, 13, K::kNotTaken},
         {15, 15, K::kMessage}, {29, 29, K::kTrap, 0}});
    return meanings;
  }

  set_each(K::kSalu, {0, 7, 112, 113, 114});
  set_each(K::kSmem, {1, 2});
  set_each(K::kValu, {10, 12, 18, 115});
  set_each(K::kValu, {13, 116}, 2);
  set_each(K::kValu, {11, 14}, 4);
  set_each(K::kLds, {41, 110, 111});
  set({{3, 3, K::kTaken}, {4, 4, K::kNotTaken}, {5, 5, K::kJump}, {6, 6, K::kTrap}, {9, 9, K::kMessage},
       {19, 19, K::kBarrier}, {42, 46, K::kLds}, {47, 48, K::kVmem}, {49, 54, K::kVmem}, {55, 66, K::kVmem},
       {68, 71, K::kVmem}, {72, 78, K::kVmem, 2}, {103, 104, K::kRayTrace, 8}, {105, 106, K::kRayTrace, 11},
       {117, 117, K::kResume}});
  if (generation == Generation::kGfx10) {
    set({{30, 34, K::kFlat}, {35, 35, K::kVmem}, {36, 40, K::kVmem}, {13, 13, K::kValu, 2 * double_rate},
         {14, 14, K::kValu, 4 * double_rate}, {15, 15, K::kValu, 16 * double_rate}});
    set_each(K::kValu, {12, 16, 17}, double_rate);
    return meanings;
  }

  set({{28, 32, K::kFlat, 2}, {33, 34, K::kVmem}, {35, 40, K::kVmem}});
  if (generation == Generation::kGfx11) {
    set_each(K::kValu, {10, 15}, double_rate);
    set_each(K::kValu, {16, 17});
    set({{118, 118, K::kLds, 6}});
    return meanings;
  }

  set_each(K::kSalu, {135, 136, 137});
  set_each(K::kSmem, {150, 151});
  set_each(K::kMessage, {122, 138});
  set({{15, 15, K::kValu, 16}, {19, 19, K::kImmediate}, {118, 118, K::kRayTrace, 6}, {121, 121, K::kRayTrace, 10},
       {140, 140, K::kValu, 8}, {141, 141, K::kValu, 16}, {142, 142, K::kValu, 32}, {143, 143, K::kValu, 64},
       {146, 146, K::kValu, double_rate}, {147, 147, K::kValu, double_rate * slow_factor},
       {152, 152, K::kSalu, 3}, {153, 153, K::kValu}, {155, 155, K::kSalu, 2}, {156, 156, K::kSalu, 5},
       {222, 255, K::kVmem}});
  return meanings;
}
// clang-format on

}  // namespace aqlprof::decode
