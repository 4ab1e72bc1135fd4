#include "simulator/gpu/commands.h"

#include <algorithm>
#include <utility>

namespace aqlprof::sim::gpu {
namespace {

uint32_t low_half(uint64_t value) { return value; }
uint32_t high_half(uint64_t value) { return value >> 32; }

}  // namespace

Commands& Commands::raw(const std::vector<uint32_t>& words) {
  words_.insert(words_.end(), words.begin(), words.end());
  return *this;
}

Commands& Commands::packet(uint32_t opcode, const std::vector<uint32_t>& body) {
  return raw({3U << 30 | (low_half(body.size() - 1) & 0x3FFF) << 16 | opcode << 8}).raw(body);
}

Commands& Commands::write(uint64_t address, uint32_t value) {
  if (address >> 14 == 3) return packet(kSetUconfigReg, {low_half(address - 0xC000), value});
  if (address >> 10 == 0xB) return packet(kSetShReg, {low_half(address - 0x2C00), value});
  return packet(kCopyData, {0x5, value, 0, low_half(address), high_half(address)});
}

Commands& Commands::index(Level engine, Level array, Level instance) {
  return write("GRBM_GFX_INDEX", (engine ? *engine << 16 : 1U << 31) | (array ? *array << 8 : 1U << 29) |
                                     instance.value_or(1U << 30));
}

Commands& Commands::copy(uint64_t address, const void* to) {
  return packet(kCopyData, {0x200, low_half(address), high_half(address), low_half(address_of(to)),
                            high_half(address_of(to))});
}

Commands& Commands::flush(const void* memory, uint32_t bytes) {
  const uint64_t base = address_of(memory) >> 8;
  const uint32_t size = (bytes + 255) >> 8;
  if (rig_.plan.generation() == Generation::kGfx9) {
    return packet(kAcquireMem, {1 << 18, size, 0, low_half(base), high_half(base), 16});
  }
  return packet(kAcquireMem, {0, size, 0, low_half(base), high_half(base), 16, 1 << 15});
}

Commands& Commands::wait_until(const std::string& name, uint32_t mask, uint32_t value) {
  return packet(kWaitRegMem, {3, address(name), 0, value, mask, 4});
}

Commands& Commands::only_on(uint32_t xcc) {
  const std::vector<uint32_t> range = std::exchange(words_, {});
  return packet(kPredExec, {1U << (24 + xcc) | low_half(range.size())}).raw(range);
}

void Commands::run(QueueId queue) {
  const std::vector<uint32_t> words = std::exchange(words_, {});
  uint32_t* memory = rig_.allocate(words.size() * sizeof(uint32_t));
  std::ranges::copy(words, memory);
  rig_.device.run(queue, address_of(memory), words.size());
}

std::string Commands::fault(QueueId queue) {
  try {
    run(queue);
  } catch (const Fault& fault) {
    return fault.what();
  }
  return "";
}

uint32_t Commands::read(uint64_t address, uint32_t xcc) {
  const uint32_t* result = rig_.allocate(sizeof(uint32_t));
  copy(address, result).flush(result, sizeof(uint32_t)).broadcast().only_on(xcc).run();
  return *result;
}

}  // namespace aqlprof::sim::gpu
