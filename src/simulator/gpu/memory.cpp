#include "simulator/gpu/memory.h"

#include <fmt/core.h>

#include <cstring>

namespace aqlprof::sim::gpu {

std::byte* mapped(Host& host, uint64_t address, uint64_t size, const char* what) {
  if (std::byte* bytes = host.translate(address, size)) return bytes;
  if (host.translate(address, 1) != nullptr) {
    throw Fault(fmt::format("{} of {} bytes at {:#x} overruns its allocation", what, size, address));
  }
  throw Fault(fmt::format("{} at {:#x} is not mapped for this GPU", what, address));
}

std::byte* Memory::dword_at(uint64_t address) {
  if (address % sizeof(uint32_t) != 0) throw Fault(fmt::format("address {:#x} is not aligned", address));
  return mapped(host_, address, sizeof(uint32_t), "memory");
}

uint32_t Memory::load(uint32_t xcc, uint64_t address) {
  uint32_t value = 0;
  std::memcpy(&value, dword_at(address), sizeof value);
  for (const Dirty& dirty : caches_[xcc]) {
    if (dirty.address == address) value = dirty.value;
  }
  return value;
}

void Memory::store(uint32_t xcc, uint64_t address, uint32_t value, bool confirm) {
  dword_at(address);
  caches_[xcc].push_back({address, value});
  if (confirm) write_back(xcc, address, address);
}

void Memory::write_back(uint32_t xcc, uint64_t first, uint64_t last) {
  std::erase_if(caches_[xcc], [&](const Dirty& dirty) {
    if (dirty.address < first || dirty.address > last) return false;
    // The memory may have been freed since.
    if (std::byte* bytes = host_.translate(dirty.address, sizeof dirty.value)) {
      std::memcpy(bytes, &dirty.value, sizeof dirty.value);
    }
    return true;
  });
}

void Memory::write_back_all() {
  for (uint32_t xcc = 0; xcc < caches_.size(); ++xcc) write_back(xcc, 0, UINT64_MAX);
}

}  // namespace aqlprof::sim::gpu
