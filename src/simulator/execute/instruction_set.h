// What each instruction means, by its name in LLVM's syntax.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "simulator/execute/architecture.h"
#include "simulator/execute/events.h"
#include "simulator/execute/wave.h"

namespace aqlprof::sim::execute {

// Does to a wave what one instruction does. It may throw a Violation.
using Action = std::function<void(Wave&)>;

// An instruction that is being turned into an Action. Its functions throw std::invalid_argument for an
// operand that is absent or of the wrong kind.
struct Decoding {
  isa::Syntax syntax;  // a definition may rewrite it before it calls another
  const Architecture& architecture;
  uint32_t wave_size;
  uint32_t first_word;
  Instruction& instruction;
  bool ends_block = false;  // the Action may jump, or stop the wave

  const isa::Operand& operand(size_t position) const;
  uint64_t next_address() const { return instruction.address + instruction.size; }

  // The first of an operand's vector registers, which are noted as read or written.
  uint16_t vector_source(size_t position);
  uint16_t vector_target(size_t position);
  void note_read(const isa::Operand& operand);
  void note_write(const isa::Operand& operand);
};

using Definition = std::function<Action(Decoding&)>;

class InstructionSet {
 public:
  // `names` are one instruction's names in the several generations, separated by spaces. One that ends in *
  // stands for all that start so, and have no closer definition.
  void define(std::string_view names, const Definition& definition);
  // Null for an instruction that we lack. Half of a dual issue goes by the name that it has there.
  const Definition* find(std::string_view mnemonic) const;

 private:
  std::unordered_map<std::string, Definition> definitions_;
};

const InstructionSet& instruction_set();

// Each is in the file of its name.
void define_control(InstructionSet& set);
void define_scalar_alu(InstructionSet& set);
void define_vector_integer(InstructionSet& set);
void define_vector_real(InstructionSet& set);
void define_vector_division(InstructionSet& set);
void define_vector_compare(InstructionSet& set);
void define_vector_convert(InstructionSet& set);
void define_vector_moves(InstructionSet& set);
void define_matrix(InstructionSet& set);
void define_dot_products(InstructionSet& set);
void define_narrow_convert(InstructionSet& set);
void define_transposed_loads(InstructionSet& set);
void define_scalar_memory(InstructionSet& set);
void define_flat_memory(InstructionSet& set);
void define_buffer_memory(InstructionSet& set);
void define_lds(InstructionSet& set);

}  // namespace aqlprof::sim::execute
