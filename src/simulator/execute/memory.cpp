#include "simulator/execute/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace aqlprof::sim::execute {
namespace {

std::string described(const Access& access) {
  constexpr const char* kKinds[] = {"a load", "a store", "an atomic operation"};
  return fmt::format("{} of {} byte{}", kKinds[static_cast<size_t>(access.kind)], access.bytes,
                     access.bytes == 1 ? "" : "s");
}

[[noreturn]] void refuse_global(const Access& access, uint32_t lane, uint64_t first_outside) {
  throw Violation{.problem = fmt::format("{} at {:#x} reaches outside every allocation", described(access),
                                         access.addresses[lane]),
                  .lane = lane,
                  .address = first_outside};
}

// Points all lanes into one piece of memory, and gives the active ones that are outside it.
AQLPROF_VECTORISED uint64_t point_into(const Region& region, const Access& access, uint32_t wave_size,
                                       Pointers& pointers) {
  if (region.size < access.bytes) return access.lanes;
  const uint64_t* addresses = access.addresses;
  const uint64_t start = region.address;
  const uint64_t last = region.size - access.bytes;
  const auto host = reinterpret_cast<uintptr_t>(region.bytes);
  uint64_t strays = 0;
  for_lanes(wave_size, [&](size_t lane) {
    const uint64_t offset = addresses[lane] - start;
    pointers[lane] = reinterpret_cast<std::byte*>(host + offset);
    strays |= offset | (last - offset);
  });
  if (strays >> 63 == 0) return 0;
  uint64_t outside = 0;
  for_active(access.lanes,
             [&](uint32_t lane) { outside |= uint64_t{addresses[lane] - start > last} << lane; });
  return outside;
}

}  // namespace

Violation out_of_bounds(const Access& access, size_t size) {
  const uint32_t lane = std::countr_zero(access.lanes);
  return {
      fmt::format("{} at offset {} is outside the {} bytes of {}", described(access),
                  static_cast<int32_t>(access.addresses[lane]), size,
                  access.space == Access::Space::kLds ? "the workgroup's LDS" : "the work-item's scratch"),
      lane};
}

Memory::Memory(Surroundings& surroundings, const Launch& launch, uint32_t waves)
    : surroundings_(surroundings),
      wave_size_(launch.kernel.wave_size()),
      item_scratch_((launch.scratch_bytes + 3) & ~3U),
      scratch_size_(size_t{item_scratch_} * wave_size_ * waves),
      lds_(launch.lds_bytes),
      scratch_(new std::byte[scratch_size_]) {}

void Memory::begin_slice() {
  regions_ = {};
  use_ = {};
}

const Region& Memory::region_at(uint64_t address, const Access& access, uint32_t lane) {
  auto* region =
      std::ranges::find_if(regions_, [&](const Region& r) { return address - r.address < r.size; });
  if (region == regions_.end()) {
    region = &regions_[oldest_region_++ % regions_.size()];
    *region = surroundings_.region(address);
    if (address - region->address >= region->size) refuse_global(access, lane, address);
    use_.reached_host |= region->host_visible;
  }
  if (region->read_only && access.kind != Access::Kind::kLoad) {
    throw Violation{fmt::format("{} at {:#x} is to read-only memory", described(access), address), lane};
  }
  return *region;
}

void Memory::reach_global(const Access& access, Pointers& pointers) {
  const uint32_t first = std::countr_zero(access.lanes);
  // Most often all lanes are in the first one's region.
  const uint64_t others =
      point_into(region_at(access.addresses[first], access, first), access, wave_size_, pointers);
  for_active(others, [&](uint32_t lane) {
    const Region& region = region_at(access.addresses[lane], access, lane);
    const uint64_t offset = access.addresses[lane] - region.address;
    if (offset + access.bytes > region.size) refuse_global(access, lane, region.address + region.size);
    pointers[lane] = region.bytes + offset;
  });
}

uint64_t Memory::reach(Access access, uint32_t wave, Pointers& pointers) {
  access.addresses = addresses().data();
  Access& noted = accesses_[used_++] = access;
  use_.read |= access.kind != Access::Kind::kStore;
  if (access.lanes == 0) return 0;
  if (access.space == Access::Space::kGlobal) return reach_global(access, pointers), 0;

  const bool is_lds = access.space == Access::Space::kLds;
  const Region space =
      is_lds ? Region{0, lds_.size(), lds_.data()}
             : Region{0, item_scratch_, scratch_.get() + size_t{wave} * wave_size_ * item_scratch_};
  const uint64_t outside = point_into(space, access, wave_size_, pointers);
  if (outside != 0 && (!is_lds || access.kind != Access::Kind::kLoad)) {
    access.lanes = outside;
    throw out_of_bounds(access, space.size);
  }
  if (!is_lds) {
    for_active(access.lanes, [&](uint32_t lane) { pointers[lane] += size_t{lane} * item_scratch_; });
  }
  for_active(outside, [&](uint32_t lane) { pointers[lane] = zeros_.data(); });
  noted.lanes &= ~outside;
  return outside;
}

void Memory::load_scalar(uint64_t address, uint32_t bytes, void* to) {
  addresses()[0] = address;
  const Access access{Access::Space::kGlobal, Access::Kind::kLoad, bytes, 1, addresses().data()};
  accesses_[used_++] = access;
  use_.read = true;
  const Region& region = region_at(address, access, 0);
  const uint64_t offset = address - region.address;
  const uint64_t present = std::min<uint64_t>(bytes, region.size - offset);
  // Compilers round a scalar load up to a whole word, and three quarters of a wide one up to all of it.
  const uint32_t padding = bytes >= 16 ? bytes / 4 + 3 : bytes >= 4 ? 3 : 0;
  if (present + padding < bytes) {
    throw Violation{
        .problem = fmt::format("{} at {:#x} reaches outside every allocation", described(access), address),
        .address = region.address + region.size};
  }
  std::memcpy(to, region.bytes + offset, present);
  std::memset(static_cast<std::byte*>(to) + present, 0, bytes - present);
}

}  // namespace aqlprof::sim::execute
