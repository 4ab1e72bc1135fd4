#include "simulator/execute/stray_loads.h"

#include <algorithm>

#include "simulator/execute/wave.h"

namespace aqlprof::sim::execute {
namespace {

bool holds(Registers registers, uint16_t one) {
  return one >= registers.first && one - registers.first < registers.count;
}

bool stays_in_vector_unit(const isa::Syntax& part) {
  return part.mnemonic.starts_with("v_") && !part.mnemonic.starts_with("v_cmp") && !part.operands.empty() &&
         part.operands[0].is_vector();
}

// The lanes in which the result depends on this operand.
uint64_t lanes_that_take(const Wave& wave, const isa::Syntax& part, size_t position) {
  if (position == 0) return part.mnemonic.find("mac_") != std::string::npos ? ~uint64_t{0} : 0;
  if (part.mnemonic.find("cndmask") == std::string::npos) return ~uint64_t{0};
  const uint64_t second = wave.mask(part.operands.size() > 3 ? part.operands[3].first : isa::kVcc);
  return position == 2 ? second : ~second;
}

}  // namespace

void StrayLoads::add(const Access& outside, size_t lds_bytes, Registers to) {
  const auto load = std::make_shared<Load>(Load{nullptr, outside.bytes, lds_bytes});
  std::copy_n(outside.addresses, kMostLanes, load->addresses.begin());
  for (uint16_t i = 0; i < to.count; ++i)
    values_.push_back({static_cast<uint16_t>(to.first + i), outside.lanes, load});
}

void StrayLoads::follow(const Wave& wave, const Instruction& instruction, uint64_t exec) {
  std::vector<Value> derived;
  if (stays_in_vector_unit(instruction.parts[0])) {
    for (const isa::Syntax& part : instruction.parts) derive(wave, part, exec, derived);
  } else {
    refuse_reads(instruction, exec);
  }
  for (Value& value : values_) {
    const auto is_written = [&](Registers registers) { return holds(registers, value.vector); };
    if (value.load->instruction != nullptr && std::ranges::any_of(instruction.writes, is_written))
      value.lanes &= ~exec;
  }
  for (const Value& value : values_) {
    if (value.load->instruction == nullptr) value.load->instruction = &instruction;
  }
  // One cause is enough for each lane of a register.
  for (Value& value : derived) {
    for (const Value& other : values_)
      value.lanes &= other.vector == value.vector ? ~other.lanes : ~uint64_t{0};
    values_.push_back(value);
  }
  std::erase_if(values_, [](const Value& value) { return value.lanes == 0; });
}

void StrayLoads::derive(const Wave& wave, const isa::Syntax& part, uint64_t exec,
                        std::vector<Value>& derived) const {
  const isa::Operand& target = part.operands[0];
  for (const Value& value : values_) {
    for (size_t position = 0; position < part.operands.size(); ++position) {
      if (!holds({part.operands[position].first, part.operands[position].count}, value.vector)) continue;
      const uint64_t lanes = value.lanes & exec & lanes_that_take(wave, part, position);
      for (uint16_t i = 0; i < target.count; ++i)
        derived.push_back({static_cast<uint16_t>(target.first + i), lanes, value.load});
    }
  }
}

void StrayLoads::refuse_reads(const Instruction& instruction, uint64_t exec) const {
  for (const Value& value : values_) {
    const Load& load = *value.load;
    const auto is_read = [&](Registers registers) { return holds(registers, value.vector); };
    if (load.instruction == nullptr || (value.lanes & exec) == 0 ||
        std::ranges::none_of(instruction.reads, is_read))
      continue;
    const Access access{Access::Space::kLds, Access::Kind::kLoad, load.bytes, value.lanes & exec,
                        load.addresses.data()};
    throw Use{*load.instruction, out_of_bounds(access, load.lds_bytes)};
  }
}

}  // namespace aqlprof::sim::execute
