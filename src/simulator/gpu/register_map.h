// Where a simulated chip has its registers, and their fields.
#pragma once

#include <bit>
#include <cstdint>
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
};

// A value of a register, by the names of its fields.
struct Word {
  const hw::Register& owner;
  uint32_t bits = 0;

  Bits field(std::string_view name) const {
    const hw::Field* found = owner.find(name);
    return {found != nullptr ? found->mask : 0};
  }
  uint32_t operator[](std::string_view name) const { return field(name).of(bits); }
  void set(std::string_view name, uint64_t value) { bits |= field(name).with(value); }
  void fill_if(std::string_view name, bool holds) { set(name, holds ? UINT64_MAX : 0); }
};

class RegisterMap {
 public:
  explicit RegisterMap(const Target& target);

  std::span<const hw::Register> all() const { return all_.all(); }
  bool is_on_io_die(uint32_t address) const { return io_die_.at(address) != nullptr; }

  const hw::Register* find(std::string_view name) const { return all_.find(name); }
  Bits field(std::string_view name, std::string_view field) const;
  // In a select register this is the event, under whatever name.
  Bits lowest_field(std::string_view name) const;

  std::string disassemble(std::span<const uint32_t> packet) const;

 private:
  hw::RegisterMap all_;
  hw::RegisterMap io_die_;
};

}  // namespace aqlprof::sim::gpu
