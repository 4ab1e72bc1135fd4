// Tells the loads that wait for a flag. An atomic or volatile load from LDS has the same machine code as any
// other, so only the loop round it shows what it is for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "isa/disassembler.h"
#include "simulator/execute/executor.h"

namespace aqlprof::sim::checks {

class SpinLoops {
 public:
  SpinLoops(std::string target, uint32_t wave_size, execute::Surroundings& surroundings);

  // Whether the load is in a loop that does nothing else but test what it has loaded, or leads into one.
  bool include(uint64_t load);

 private:
  bool leads_to_loop(uint64_t load);
  std::optional<isa::Disassembly> instruction_at(uint64_t address);
  uint64_t branch_target(uint64_t address) const;

  std::string target_;
  uint32_t wave_size_;
  execute::Surroundings& surroundings_;
  std::optional<isa::Disassembler> disassembler_;  // most dispatches never need it
  std::unordered_map<uint64_t, bool> known_;
};

}  // namespace aqlprof::sim::checks
