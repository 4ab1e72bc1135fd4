// A wave's last few instructions, which show how it came by a value.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "simulator/execute/events.h"

namespace aqlprof::sim::checks {

class RecentSteps {
 public:
  void add(const execute::Instruction& instruction) { ring_[count_++ % ring_.size()] = &instruction; }

  // Whether the value that is now in this register came from adding a constant, or taking one away.
  bool incremented(uint16_t number) const {
    using Kind = isa::Operand::Kind;
    for (size_t age = 1; age <= std::min(count_, ring_.size()); ++age) {
      for (const isa::Syntax& part : ring_[(count_ - age) % ring_.size()]->parts) {
        const std::vector<isa::Operand>& operands = part.operands;
        if (operands.size() < 2 || operands[0].kind != Kind::kRegisters || operands[0].first != number)
          continue;
        const auto says = [&](const char* word) { return part.mnemonic.find(word) != std::string::npos; };
        const auto is_constant = [](const isa::Operand& operand) {
          return operand.kind != Kind::kRegisters && operand.kind != Kind::kName;
        };
        if (!says("_mov_"))
          return (says("_add") || says("_sub")) && std::ranges::any_of(operands, is_constant);
        if (is_constant(operands[1])) return false;
        number = operands[1].first;
      }
    }
    return false;
  }

 private:
  std::array<const execute::Instruction*, 8> ring_{};
  size_t count_ = 0;
};

}  // namespace aqlprof::sim::checks
