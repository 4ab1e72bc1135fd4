// Where a simulated chip has its registers, and their fields.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "library/hw/registers.h"
#include "simulator/gpu/targets.h"

namespace aqlprof::sim::gpu {

// A field of a word. One with no bits stands for a field that this chip lacks, and reads 0.
struct Bits {
  uint32_t mask = 0;

  constexpr uint32_t of(uint32_t word) const {
    return mask == 0 ? 0 : (word & mask) >> std::countr_zero(mask);
  }
  // Cuts the value to the field's width, as hardware does.
  constexpr uint32_t with(uint64_t value) const { return value << std::countr_zero(mask) & mask; }
  constexpr uint32_t all_if(bool set) const { return set ? mask : 0; }
};

class RegisterMap {
 public:
  explicit RegisterMap(const Target& target);

  std::span<const hw::Register> all() const { return all_.all(); }
  bool is_on_io_die(uint32_t address) const { return io_die_.at(address) != nullptr; }

  // The address, in dwords.
  std::optional<uint32_t> find(std::string_view name) const;
  Bits field(std::string_view name, std::string_view field) const;
  // In a select register this is the event, under whatever name.
  Bits lowest_field(std::string_view name) const;

  std::string disassemble(std::span<const uint32_t> packet) const;

 private:
  hw::RegisterMap all_;
  hw::RegisterMap io_die_;
};

}  // namespace aqlprof::sim::gpu
