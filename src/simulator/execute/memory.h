// The memory that a workgroup reaches: the GPU's, its LDS and its work-items' scratch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "simulator/execute/executor.h"
#include "simulator/execute/lanes.h"

namespace aqlprof::sim::execute {

using Addresses = Lanes<uint64_t>;
using Pointers = Lanes<std::byte*>;

// For an access whose lanes are all outside LDS or scratch, of this size.
Violation out_of_bounds(const Access& access, size_t size);

// Its functions throw a Violation for an address that is out of bounds.
class Memory {
 public:
  // What has been done since the last begin_slice().
  struct Use {
    bool read = false;
    bool wrote_global = false;
    bool reached_host = false;
  };

  Memory(Surroundings& surroundings, const Launch& launch, uint32_t waves);

  Surroundings& surroundings() const { return surroundings_; }
  std::span<std::byte> lds() { return lds_; }
  std::span<std::byte> scratch() { return {scratch_.get(), scratch_size_}; }
  Use& use() { return use_; }

  // Regions may have changed since the last slice.
  void begin_slice();
  void begin_instruction() { used_ = 0; }
  std::span<const Access> accesses() const { return {accesses_.data(), used_}; }

  // Room for the addresses of this instruction's next access.
  Addresses& addresses() { return addresses_[used_]; }
  // Notes that access, and finds each of its lanes' bytes. Gives the lanes that load from outside LDS, which
  // get zeros.
  uint64_t reach(Access access, uint32_t wave, Pointers& pointers);
  // Notes a scalar load, and copies its bytes.
  void load_scalar(uint64_t address, uint32_t bytes, void* to);

 private:
  const Region& region_at(uint64_t address, const Access& access, uint32_t lane);
  void reach_global(const Access& access, Pointers& pointers);

  // A block of registers takes the most.
  static constexpr size_t kMostAccesses = 32;

  Surroundings& surroundings_;
  uint32_t wave_size_;
  uint32_t item_scratch_;
  size_t scratch_size_;
  std::vector<std::byte> lds_;
  std::unique_ptr<std::byte[]> scratch_;
  std::array<Region, 8> regions_{};  // the last few
  size_t oldest_region_ = 0;
  std::array<std::byte, 16> zeros_{};
  Use use_;
  size_t used_ = 0;
  std::array<Access, kMostAccesses> accesses_{};
  std::array<Addresses, kMostAccesses + 1> addresses_{};
};

}  // namespace aqlprof::sim::execute
