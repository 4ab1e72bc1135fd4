#include "simulator/driver/memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/address_ranges.h"
#include "simulator/driver/session.h"

namespace aqlprof::sim::driver {
namespace {

bool is_vram(const Allocation& allocation) { return (allocation.flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) != 0; }

// The runtime maps all other memory itself, at its GPU address. This kind is kept at an address that the
// program is never told, so touching it from the CPU crashes as it does on hardware.
bool is_hidden(const Allocation& allocation) {
  return is_vram(allocation) && (allocation.flags & KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC) == 0;
}

}  // namespace

int Memory::allocate(uint32_t gpu, kfd_ioctl_alloc_memory_of_gpu_args& args) {
  if (args.size == 0 || args.va_addr == 0 || allocations_.contains(args.va_addr)) return EINVAL;
  const bool user_pages = (args.flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) != 0;
  Allocation allocation{args.va_addr, args.size, args.flags, gpu,
                        reinterpret_cast<std::byte*>(user_pages ? args.mmap_offset : args.va_addr)};
  if (is_vram(allocation)) {
    if (!is_hidden(allocation) && !machine_chips()[gpu].large_bar) return EINVAL;
    if (args.size > free_vram(gpu)) return ENOMEM;
    if (is_hidden(allocation)) {
      void* bytes = mmap(nullptr, args.size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (bytes == MAP_FAILED) return ENOMEM;
      allocation.bytes = static_cast<std::byte*>(bytes);
    }
    used_vram_[gpu] += args.size;
  }
  allocations_[args.va_addr] = allocation;
  args.handle = args.va_addr;
  args.mmap_offset = 0;
  return 0;
}

int Memory::release(uint64_t handle) {
  const Allocation* allocation = by_handle(handle);
  if (allocation == nullptr) return EINVAL;
  if (is_hidden(*allocation)) munmap(allocation->bytes, allocation->size);
  if (is_vram(*allocation)) used_vram_[allocation->owner] -= allocation->size;
  allocations_.erase(handle);
  return 0;
}

Allocation* Memory::by_handle(uint64_t handle) {
  const auto found = allocations_.find(handle);
  return found != allocations_.end() ? &found->second : nullptr;
}

void Memory::forbid_execution(uint64_t address) {
  if (const Allocation* allocation = holding(address, 1)) {
    allocations_[allocation->address].flags &= ~KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE;
  }
}

void Memory::add_block(uint64_t address, uint64_t size) {
  heap_.add(address, size);
  if (const Allocation* allocation = holding(address, size))
    allocations_[allocation->address].holds_blocks = true;
}

execute::Region Memory::region(uint32_t gpu, uint64_t address) const {
  const Allocation* allocation = find(gpu, address, 1);
  if (allocation == nullptr) return {};
  const auto part = [&](const auto& piece) -> execute::Region {
    const uint64_t start = std::max(piece.address, allocation->address);
    const uint64_t end = std::min(piece.address + piece.size, allocation->address + allocation->size);
    return {start, end - start, allocation->bytes + (start - allocation->address), !is_hidden(*allocation),
            (allocation->flags & KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE) == 0};
  };
  if (!allocation->holds_blocks) return part(*allocation);
  const checks::Heap::Block* block = heap_.holding(address);
  if (block != nullptr && block->state == checks::Heap::Block::State::kLive) return part(*block);
  const checks::LoadedCode::Object* object = code_.holding(address);
  return object != nullptr ? part(*object) : execute::Region{};
}

const Allocation* Memory::find(uint32_t gpu, uint64_t address, uint64_t size) const {
  const Allocation* allocation = holding(address, size);
  return allocation != nullptr && allocation->mapped[gpu] ? allocation : nullptr;
}

const Allocation* Memory::holding(uint64_t address, uint64_t size) const {
  const Allocation* found = range_holding(allocations_, address);
  return found != nullptr && size <= found->size - (address - found->address) ? found : nullptr;
}

uint64_t Memory::free_vram(uint32_t gpu) const {
  return (uint64_t{machine_chips()[gpu].vram_mib} << 20) - used_vram_[gpu];
}

uint64_t Memory::held_vram(uint32_t gpu) const {
  uint64_t bytes = 0;
  for (const checks::Heap::Block& block : heap_.held()) {
    const Allocation* allocation = holding(block.address, block.size);
    if (allocation != nullptr && is_vram(*allocation) && allocation->owner == gpu) bytes += block.size;
  }
  return bytes;
}

}  // namespace aqlprof::sim::driver
