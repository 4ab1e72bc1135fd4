#include "simulator/gpu/rig.h"

#include <cstring>
#include <stdexcept>

namespace aqlprof::sim::gpu {

Silicon uniform(const std::string& target, uint32_t xccs, uint32_t engines, uint32_t arrays,
                uint32_t cu_mask) {
  return {target, xccs, engines, arrays, std::vector<uint32_t>(xccs * engines * arrays, cu_mask)};
}

uint32_t* Rig::allocate(size_t bytes, bool executable) {
  constexpr size_t kPage = 4096;
  void* memory = std::aligned_alloc(kPage, (bytes / kPage + 1) * kPage);
  std::memset(memory, kDirt & 0xFF, bytes);
  allocations_.emplace(address_of(memory), Allocation{{memory, &std::free}, bytes, executable});
  return static_cast<uint32_t*>(memory);
}

DispatchId Rig::begin(uint32_t waves, QueueId queue) {
  return device.begin_dispatch(queue, {.grid = {64, waves, 1}, .workgroup = {64, 1, 1}});
}

void Rig::dispatch(uint32_t waves) {
  if (!device.end_dispatch(begin(waves))) throw std::runtime_error("the dispatch has stalled");
}

const Rig::Allocation* Rig::find(uint64_t address, size_t size) const {
  auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  const auto& [start, allocation] = *--after;
  return address + size <= start + allocation.size ? &allocation : nullptr;
}

std::byte* Rig::translate(uint64_t address, size_t size) {
  return find(address, size) != nullptr ? reinterpret_cast<std::byte*>(address) : nullptr;
}

bool Rig::executable(uint64_t address) { return find(address, 1)->executable; }

}  // namespace aqlprof::sim::gpu
