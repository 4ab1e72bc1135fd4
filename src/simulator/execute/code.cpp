#include "simulator/execute/code.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace aqlprof::sim::execute {
namespace {

constexpr size_t kLongestBlock = 256;

Operation refusal(Instruction instruction, std::string problem) {
  return {[problem = std::move(problem)](Wave&) { throw Violation{problem}; }, std::move(instruction), true};
}

}  // namespace

Code::Code(const Architecture& architecture, uint32_t wave_size, Surroundings& surroundings)
    : architecture_(architecture),
      wave_size_(wave_size),
      surroundings_(surroundings),
      disassembler_(architecture.target, wave_size) {}

std::shared_ptr<const Block> Code::block_at(uint64_t address) {
  const Region region = surroundings_.region(address);
  const uint64_t offset = address - region.address;
  const bool is_code = offset < region.size && address % 4 == 0;
  const auto code = is_code ? std::span(region.bytes + offset, region.size - offset) : std::span<std::byte>();

  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Block>& block = blocks_[address];
  // Other code may have been loaded at this address since.
  const bool is_current = block && !block->bytes.empty() && block->bytes.size() <= code.size() &&
                          std::ranges::equal(block->bytes, code.first(block->bytes.size()));
  if (!is_current) block = decode(address, code);
  return block;
}

std::shared_ptr<const Block> Code::decode(uint64_t address, std::span<const std::byte> code) {
  auto block = std::make_shared<Block>();
  block->address = address;
  std::vector<Operation>& operations = block->operations;
  do {
    const std::span rest = code.subspan(block->bytes.size());
    uint32_t word = 0;
    if (rest.size() >= 4) std::memcpy(&word, rest.data(), sizeof word);
    if (const auto text = rest.size() >= 4 ? disassembler_.first(rest) : std::nullopt) {
      operations.push_back(meaning_of({address + block->bytes.size(), text->size, text->text}, word));
      block->bytes.insert(block->bytes.end(), rest.begin(), rest.begin() + text->size);
    } else if (operations.empty()) {
      // What is no instruction gets a block of its own, which is never kept.
      operations.push_back(refusal(
          {address}, rest.size() < 4
                         ? fmt::format("there is no code at {:#x}", address)
                         : fmt::format("{:#010x} starts no instruction of {}", word, architecture_.target)));
    } else {
      break;
    }
  } while (!operations.back().ends_block && operations.size() < kLongestBlock);
  return block;
}

Operation Code::meaning_of(const Instruction& instruction, uint32_t first_word) const {
  try {
    return operation_of(instruction, first_word, architecture_, wave_size_);
  } catch (const std::logic_error& error) {
    const std::string name = instruction.text.substr(0, instruction.text.find(' '));
    return refusal(instruction, fmt::format("cannot execute {}: {}", name, error.what()));
  }
}

}  // namespace aqlprof::sim::execute
