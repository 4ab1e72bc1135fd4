// The scalar unit's loads, and gfx9's scalar stores and atomics.
#include <fmt/core.h>

#include <cstring>

#include "simulator/execute/buffer.h"
#include "simulator/execute/numbers.h"
#include "simulator/execute/scalar_operands.h"
#include "simulator/execute/transfer.h"

namespace aqlprof::sim::execute {
namespace {

// After the data come a pointer or a buffer's descriptor, and an offset.
class ScalarAddress {
 public:
  explicit ScalarAddress(Decoding& decoding)
      : descriptor_(decoding.syntax.mnemonic.starts_with("s_buffer")
                        ? std::optional(Buffer::operand(decoding, 1))
                        : std::nullopt),
        constant_(decoding.syntax.number("offset").value_or(0)) {
    if (!descriptor_) pointer_ = {decoding, decoding.operand(1), Format::kU64};
    const isa::Operand& offset = decoding.operand(2);
    constant_ += offset.integer;
    if (offset.kind == isa::Operand::Kind::kRegisters) register_ = {decoding, offset};
  }

  // The address, and how many of the bytes there are within the buffer, if it is one.
  std::pair<uint64_t, uint32_t> find(const Wave& wave, uint32_t bytes) const {
    const uint64_t offset = constant_ + register_.read(wave);
    const uint64_t aligned = ~uint64_t{std::min(bytes, 4U) - 1};
    if (!descriptor_) return {(pointer_.read(wave) + offset) & aligned, bytes};
    const Buffer buffer(wave, *descriptor_);
    const uint64_t size = uint64_t{buffer.records} * std::max(buffer.stride, 1U);
    return {(buffer.address + offset) & aligned,
            std::min<uint64_t>(bytes, size - std::min(size, offset)) & aligned};
  }

 private:
  std::optional<uint16_t> descriptor_;
  ScalarSource pointer_;
  ScalarSource register_;
  uint64_t constant_;
};

uint16_t scalar_data(const Decoding& decoding, uint32_t bytes) {
  const isa::Operand& data = decoding.operand(0);
  if (data.is_vector() || data.count * 4U < bytes)
    throw std::invalid_argument("its data is not in scalar registers");
  return data.first;
}

Definition scalar_load(uint32_t bytes, bool is_signed) {
  return [=](Decoding& decoding) -> Action {
    const uint16_t to = scalar_data(decoding, bytes);
    decoding.note_write(decoding.operand(0));
    const bool polls = decoding.syntax.has("glc") || decoding.syntax.has("scope");
    return [=, where = ScalarAddress(decoding)](Wave& wave) {
      const auto [address, present] = where.find(wave, bytes);
      std::fill_n(&wave.scalars[to], (bytes + 3) / 4, 0);
      if (present != 0) wave.shared.memory.load_scalar(address, present, &wave.scalars[to]);
      if (is_signed) wave.scalars[to] = bit_field(static_cast<int32_t>(wave.scalars[to]), 0, bytes * 8);
      if (polls) ++wave.shared.polls;
    };
  };
}

// Null where the address is outside a buffer.
std::byte* scalar_bytes(Wave& wave, const ScalarAddress& where, Access::Kind kind, uint32_t bytes) {
  const auto [address, present] = where.find(wave, bytes);
  if (present != bytes) return nullptr;
  Memory& memory = wave.shared.memory;
  memory.addresses().fill(address);
  Pointers pointers;
  memory.reach({Access::Space::kGlobal, kind, bytes, 1}, wave.number, pointers);
  memory.use().wrote_global = true;
  return pointers[0];
}

Action scalar_store(Decoding& decoding) {
  const uint32_t bytes = decoding.operand(0).count * 4;
  decoding.note_read(decoding.operand(0));
  return [=, from = scalar_data(decoding, bytes), where = ScalarAddress(decoding)](Wave& wave) {
    if (std::byte* to = scalar_bytes(wave, where, Access::Kind::kStore, bytes))
      std::memcpy(to, &wave.scalars[from], bytes);
  };
}

Action scalar_atomic(Decoding& decoding, const Atomic& atomic) {
  const uint16_t data = scalar_data(decoding, atomic.bytes);
  const Format format = atomic.bytes == 8 ? Format::kU64 : Format::kU32;
  decoding.note_read(decoding.operand(0));
  const ScalarTarget old =
      decoding.syntax.has("glc") ? ScalarTarget(decoding, decoding.operand(0), format) : ScalarTarget();
  return [=, &atomic, where = ScalarAddress(decoding)](Wave& wave) {
    std::byte* at = scalar_bytes(wave, where, Access::Kind::kAtomic, atomic.bytes);
    old.write(wave,
              at != nullptr ? atomic.apply(at, wave.pair(data), wave.pair(data + atomic.bytes / 4)).old : 0);
  };
}

}  // namespace

void define_scalar_memory(InstructionSet& set) {
  for (const char* unit : {"s_", "s_buffer_"}) {
    const std::string load = fmt::format("{}load_", unit);
    for (const Shape& shape : load_shapes()) {
      if (shape.part != Shape::Part::kWhole) continue;
      set.define(fmt::format("{0}{1} {0}{2}", load, shape.older, shape.newer),
                 scalar_load(shape.bytes, shape.is_signed));
    }
    set.define(names_of(load, "dwordx8 b256"), scalar_load(32, false));
    set.define(names_of(load, "dwordx16 b512"), scalar_load(64, false));
    set.define(names_of(unit, "store_dword store_dwordx2 store_dwordx4"), scalar_store);
    for (const Atomic& atomic : atomics()) {
      set.define(names_of(fmt::format("{}atomic_", unit), atomic.in_memory),
                 [&](Decoding& decoding) { return scalar_atomic(decoding, atomic); });
    }
  }
}

}  // namespace aqlprof::sim::execute
