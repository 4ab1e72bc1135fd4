#include "library/hw/registers.h"

#include <algorithm>
#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::hw {

uint32_t Field::put(uint64_t value) const {
  if (value > max()) throw std::runtime_error(text(hex(value), " does not fit in register field ", name));
  return static_cast<uint32_t>(value) << std::countr_zero(mask);
}

const Field* Register::find(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

const Field& Register::field(std::string_view field) const {
  const Field* found = find(field);
  if (found == nullptr) throw std::logic_error(text("register ", name, " has no field ", field));
  return *found;
}

uint32_t Register::encode(std::initializer_list<FieldValue> values) const {
  uint32_t word = 0;
  for (const FieldValue& setting : values) word |= field(setting.name).put(setting.value);
  return word;
}

uint32_t Register::encode_known(std::initializer_list<FieldValue> values) const {
  uint32_t word = 0;
  for (const FieldValue& setting : values) {
    if (const Field* known = find(setting.name)) word |= known->put(setting.value);
  }
  return word;
}

void RegisterMap::add(std::string_view header, std::span<const uint32_t> segment_bases) {
  const size_t bit = std::ranges::find(header_names(), header) - header_names().begin();
  if (bit == header_names().size()) throw std::invalid_argument(text("there is no register header ", header));
  for (const RegisterSpec& spec : register_specs()) {
    if ((spec.headers >> bit & 1) == 0) continue;
    // IP discovery lists a segment that does not exist with base 0.
    if (spec.segment >= segment_bases.size() || segment_bases[spec.segment] == 0) continue;
    by_name_.push_back({spec.name, segment_bases[spec.segment] + spec.offset, spec.fields});
  }
  std::ranges::sort(by_name_, {}, &Register::name);
  by_address_ = by_name_;
  std::ranges::sort(by_address_, {}, &Register::address);
}

const Register* RegisterMap::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(by_name_, name, {}, &Register::name);
  return found != by_name_.end() && found->name == name ? &*found : nullptr;
}

const Register* RegisterMap::at(uint32_t address) const {
  const auto found = std::ranges::lower_bound(by_address_, address, {}, &Register::address);
  return found != by_address_.end() && found->address == address ? &*found : nullptr;
}

const Register& RegisterMap::operator[](std::string_view name) const {
  const Register* found = find(name);
  if (found == nullptr) throw std::runtime_error(text("register ", name, " has no known address"));
  return *found;
}

}  // namespace aqlprof::hw
