#include "simulator/execute/instruction_set.h"

#include <stdexcept>

#include "base/words.h"

namespace aqlprof::sim::execute {

const isa::Operand& Decoding::operand(size_t position) const {
  if (position >= syntax.operands.size()) throw std::invalid_argument("an operand is missing");
  return syntax.operands[position];
}

uint16_t Decoding::vector_source(size_t position) {
  if (!operand(position).is_vector()) throw std::invalid_argument("a source is no vector register");
  note_read(operand(position));
  return operand(position).first;
}

uint16_t Decoding::vector_target(size_t position) {
  if (!operand(position).is_vector()) throw std::invalid_argument("a destination is no vector register");
  note_write(operand(position));
  return operand(position).first;
}

void Decoding::note_read(const isa::Operand& operand) {
  if (operand.kind == isa::Operand::Kind::kRegisters)
    instruction.reads.push_back({operand.first, operand.count});
}

void Decoding::note_write(const isa::Operand& operand) {
  if (operand.kind == isa::Operand::Kind::kRegisters)
    instruction.writes.push_back({operand.first, operand.count});
}

void InstructionSet::define(std::string_view names, const Definition& definition) {
  for (const std::string& name : split_words(names)) {
    if (!definitions_.emplace(name, definition).second) throw std::logic_error(name + " is defined twice");
  }
}

const Definition* InstructionSet::find(std::string_view mnemonic) const {
  std::string name(mnemonic);
  if (name.starts_with("v_dual_")) name.erase(1, 5);
  auto found = definitions_.find(name);
  for (; found == definitions_.end() && !name.empty(); name.pop_back()) found = definitions_.find(name + '*');
  return found != definitions_.end() ? &found->second : nullptr;
}

const InstructionSet& instruction_set() {
  // Never destroyed: programs run kernels from their exit handlers.
  static const InstructionSet* const all = [] {
    auto* set = new InstructionSet;
    for (const auto define :
         {define_control, define_scalar_alu, define_vector_integer, define_vector_real,
          define_vector_division, define_vector_compare, define_vector_convert, define_vector_moves,
          define_scalar_memory, define_flat_memory, define_buffer_memory, define_lds, define_matrix,
          define_dot_products, define_narrow_convert, define_transposed_loads}) {
      define(*set);
    }
    return set;
  }();
  return *all;
}

}  // namespace aqlprof::sim::execute
