// The opcodes that LLVM knows for a target.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace aqlprof::test {

struct Specimen {
  std::string text;
  uint32_t size;
  uint32_t first_word;
};

// A few instructions for each mnemonic, with different operands and encodings.
using Opcodes = std::map<std::string, std::vector<Specimen>>;

bool llvm_knows(const std::string& target);
Opcodes opcodes_of(const std::string& target, uint32_t wave_size);
Opcodes matrix_opcodes_of(const std::string& target, uint32_t wave_size);

}  // namespace aqlprof::test
