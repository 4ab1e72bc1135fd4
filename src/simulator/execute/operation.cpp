#include "simulator/execute/operation.h"

#include <stdexcept>
#include <utility>

namespace aqlprof::sim::execute {
namespace {

// Both halves read their sources before either writes. `first_target` is the register that the first writes.
Action dual_issue(Action first, Action second, uint16_t first_target) {
  return [first = std::move(first), second = std::move(second), first_target](Wave& wave) {
    Row other = wave.row(first_target);
    first(wave);
    std::swap(other, wave.row(first_target));
    second(wave);
    wave.row(first_target) = other;
  };
}

}  // namespace

Operation operation_of(Instruction instruction, uint32_t first_word, const Architecture& architecture,
                       uint32_t wave_size) {
  Operation operation;
  instruction.parts = isa::parse_instruction(instruction.text);
  for (const isa::Syntax& part : instruction.parts) {
    const Definition* definition = instruction_set().find(part.mnemonic);
    if (definition == nullptr) throw std::invalid_argument("the simulator lacks that instruction");
    Decoding decoding{part, architecture, wave_size, first_word, instruction};
    Action action = (*definition)(decoding);
    operation.action = operation.action ? dual_issue(std::move(operation.action), std::move(action),
                                                     instruction.writes.at(0).first)
                                        : std::move(action);
    operation.ends_block = decoding.ends_block;
  }
  instruction.traits = traits_of(instruction.parts, architecture);
  instruction.waits = waits_of(instruction.parts, architecture);
  operation.instruction = std::move(instruction);
  return operation;
}

}  // namespace aqlprof::sim::execute
