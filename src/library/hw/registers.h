// Registers and their fields, by the names that Linux's amdgpu headers give them.
#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

namespace aqlprof::hw {

struct Field {
  std::string_view name;
  uint32_t mask;

  constexpr uint32_t max() const { return get(mask); }
  constexpr uint32_t get(uint32_t word) const { return (word & mask) >> std::countr_zero(mask); }
  // Throws if the value is too wide.
  uint32_t put(uint64_t value) const;
};

struct FieldValue {
  std::string_view name;
  uint64_t value = 1;
};

// A register as some headers declare it: at an offset from the base of one of its IP block's segments.
struct RegisterSpec {
  std::string_view name;
  uint32_t segment;
  uint32_t offset;
  std::span<const Field> fields;  // from bit 0 upwards
  uint32_t headers;               // a bit for each position in header_names()
};

std::span<const RegisterSpec> register_specs();
std::span<const std::string_view> header_names();  // such as gc_9_4_3

// A register of one chip. Naming a field that it lacks throws.
struct Register {
  std::string_view name;
  uint32_t address;  // in dwords
  std::span<const Field> fields;

  const Field* find(std::string_view field) const;
  const Field& field(std::string_view field) const;
  uint32_t encode(std::initializer_list<FieldValue> values) const;
  // For settings that only some generations have: leaves out the fields that this one lacks.
  uint32_t encode_known(std::initializer_list<FieldValue> values) const;
  // Whether `word` has any of these flags, which go by other names in some generations.
  bool shows(uint32_t word, std::initializer_list<FieldValue> flags) const {
    return (word & encode_known(flags)) != 0;
  }
};

// The registers of one chip.
class RegisterMap {
 public:
  // Leaves out the registers of segments that have no base. Invalidates earlier results. Throws if there is
  // no such header.
  void add(std::string_view header, std::span<const uint32_t> segment_bases);

  const Register* find(std::string_view name) const;
  const Register* at(uint32_t address) const;
  // Throws if the chip has no such register.
  const Register& operator[](std::string_view name) const;
  std::span<const Register> all() const { return by_name_; }

 private:
  std::vector<Register> by_name_;
  std::vector<Register> by_address_;
};

}  // namespace aqlprof::hw
