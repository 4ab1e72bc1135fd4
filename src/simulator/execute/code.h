// Machine code, decoded as waves first reach it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "isa/disassembler.h"
#include "simulator/execute/operation.h"

namespace aqlprof::sim::execute {

// Instructions of which only the last may jump, or stop the wave.
struct Block {
  uint64_t address = 0;
  std::vector<std::byte> bytes;
  std::vector<Operation> operations;
};

// All that one GPU has run in waves of one size. Safe from many threads.
class Code {
 public:
  Code(const Architecture& architecture, uint32_t wave_size, Surroundings& surroundings);

  const Architecture& architecture() const { return architecture_; }

  // As memory has it now. What cannot be executed becomes an instruction that throws a Violation.
  std::shared_ptr<const Block> block_at(uint64_t address);

 private:
  std::shared_ptr<const Block> decode(uint64_t address, std::span<const std::byte> code);
  Operation meaning_of(const Instruction& instruction, uint32_t first_word) const;

  const Architecture& architecture_;
  uint32_t wave_size_;
  Surroundings& surroundings_;
  std::mutex mutex_;
  isa::Disassembler disassembler_;
  std::unordered_map<uint64_t, std::shared_ptr<const Block>> blocks_;
};

// One thread's view of the code, for as long as it cannot change: during a dispatch.
class CodeView {
 public:
  explicit CodeView(Code& code) : code_(code) {}

  const Block& block_at(uint64_t address) {
    const Block*& recent = recent_[address / 4 % recent_.size()];
    if (recent == nullptr || recent->address != address) {
      std::shared_ptr<const Block>& known = known_[address];
      if (!known) known = code_.block_at(address);
      recent = known.get();
    }
    return *recent;
  }

 private:
  Code& code_;
  std::array<const Block*, 512> recent_{};
  std::unordered_map<uint64_t, std::shared_ptr<const Block>> known_;
};

}  // namespace aqlprof::sim::execute
