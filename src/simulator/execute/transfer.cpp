#include "simulator/execute/transfer.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "base/words.h"
#include "simulator/execute/numbers.h"

namespace aqlprof::sim::execute {
namespace {

using enum Shape::Part;

constexpr Shape kLoads[] = {
    {"ubyte", "u8", "u8", 1},
    {"sbyte", "i8", "i8", 1, true},
    {"ushort", "u16", "u16", 2},
    {"sshort", "i16", "i16", 2, true},
    {"dword", "b32", "b32", 4},
    {"dwordx2", "b64", "b64", 8},
    {"dwordx3", "b96", "b96", 12},
    {"dwordx4", "b128", "b128", 16},
    {"ubyte_d16", "d16_u8", "u8_d16", 1, false, kLowHalf},
    {"sbyte_d16", "d16_i8", "i8_d16", 1, true, kLowHalf},
    {"short_d16", "d16_b16", "u16_d16", 2, false, kLowHalf},
    {"ubyte_d16_hi", "d16_hi_u8", "u8_d16_hi", 1, false, kHighHalf},
    {"sbyte_d16_hi", "d16_hi_i8", "i8_d16_hi", 1, true, kHighHalf},
    {"short_d16_hi", "d16_hi_b16", "u16_d16_hi", 2, false, kHighHalf},
};

constexpr Shape kStores[] = {
    {"byte", "b8", "b8", 1},
    {"short", "b16", "b16", 2},
    {"dword", "b32", "b32", 4},
    {"dwordx2", "b64", "b64", 8},
    {"dwordx3", "b96", "b96", 12},
    {"dwordx4", "b128", "b128", 16},
    {"byte_d16_hi", "d16_hi_b8", "b8_d16_hi", 1, false, kHighHalf},
    {"short_d16_hi", "d16_hi_b16", "b16_d16_hi", 2, false, kHighHalf},
};

// Calls `body` with a size as a constant, so that each lane's copy is one of the host's, which is not torn.
template <typename Body>
void with_constant_size(uint32_t bytes, Body body) {
  if (bytes == 4) return body(std::integral_constant<size_t, 4>());
  if (bytes == 8) return body(std::integral_constant<size_t, 8>());
  if (bytes == 16) return body(std::integral_constant<size_t, 16>());
  if (bytes == 12) return body(std::integral_constant<size_t, 12>());
  if (bytes == 2) return body(std::integral_constant<size_t, 2>());
  body(std::integral_constant<size_t, 1>());
}

// A full wave's loop is much quicker without the search for the next lane.
template <typename Body>
void for_each_of(uint64_t lanes, Body body) {
  if ((lanes & (lanes + 1)) != 0 || static_cast<uint32_t>(lanes) != UINT32_MAX)
    return for_active(lanes, body);
  const uint32_t count = std::countr_one(lanes);
#pragma GCC unroll 4
  for (uint32_t lane = 0; lane < count; ++lane) body(lane);
}

void load_lanes(const Shape& shape, const Pointers& from, uint64_t lanes, Row* to) {
  with_constant_size(shape.bytes, [&, shape](auto bytes) {
    for_each_of(lanes, [&](uint32_t lane) {
      std::array<uint32_t, (bytes + 3) / 4> words{};
      std::memcpy(words.data(), from[lane], bytes);
      if constexpr (bytes < 4) {
        if (shape.is_signed) words[0] = bit_field(static_cast<int32_t>(words[0]), 0, bytes * 8);
        if (shape.part == kLowHalf) words[0] = pair_of(words[0], to[0][lane] >> 16);
        if (shape.part == kHighHalf) words[0] = pair_of(to[0][lane], words[0]);
      }
      for (size_t i = 0; i < words.size(); ++i) to[i][lane] = words[i];
    });
  });
}

void store_lanes(const Shape& shape, const Row* from, uint64_t lanes, const Pointers& to) {
  with_constant_size(shape.bytes, [&, shape](auto bytes) {
    for_each_of(lanes, [&](uint32_t lane) {
      std::array<uint32_t, (bytes + 3) / 4> words{};
      for (size_t i = 0; i < words.size(); ++i) words[i] = from[i][lane];
      if (bytes < 4 && shape.part == kHighHalf) words[0] >>= 16;
      std::memcpy(to[lane], words.data(), bytes);
    });
  });
}

}  // namespace

std::span<const Shape> load_shapes() { return kLoads; }
std::span<const Shape> store_shapes() { return kStores; }

std::string names_of(std::string_view start, std::string_view ends) {
  std::string names;
  for (const std::string& end : split_words(ends)) names += fmt::format("{}{} ", start, end);
  return names;
}

Transfer Transfer::load(const Shape& shape, uint16_t to) {
  Transfer transfer;
  transfer.shape_ = shape;
  transfer.to_ = to;
  return transfer;
}

Transfer Transfer::store(const Shape& shape, uint16_t from) {
  Transfer transfer = load(shape, 0);
  transfer.kind_ = Access::Kind::kStore;
  transfer.from_ = from;
  return transfer;
}

Transfer Transfer::atomic(const Atomic& atomic, uint16_t to, uint16_t from, uint16_t second) {
  Transfer transfer = load({.bytes = atomic.bytes}, to);
  transfer.kind_ = Access::Kind::kAtomic;
  transfer.atomic_ = &atomic;
  transfer.from_ = from;
  transfer.second_ = second;
  return transfer;
}

Transfer Transfer::load_to_lds(const Shape& shape, uint32_t offset) {
  Transfer transfer = load(shape, 0);
  transfer.to_lds_ = true;
  transfer.lds_offset_ = offset;
  return transfer;
}

Transfer& Transfer::with_modifiers(const isa::Syntax& syntax) {
  if (syntax.has("gds") || syntax.has("tfe"))
    throw std::invalid_argument("GDS and partly resident textures are not modelled");
  coherent_ = syntax.has("glc") || syntax.has("sc0") || syntax.has("sc1") || syntax.has("scope");
  return *this;
}

Transfer Transfer::word(uint32_t which) const {
  Transfer part = *this;
  if (words() == 1) return part;
  part.shape_.bytes = 4;
  (kind_ == Access::Kind::kLoad ? part.to_ : part.from_) += which;
  return part;
}

void Transfer::run(Wave& wave, Access::Space space, uint64_t lanes) const {
  Memory& memory = wave.shared.memory;
  const bool is_global = space == Access::Space::kGlobal;
  Pointers pointers;
  const uint32_t* data = from_ != 0 ? wave.row(from_).data() : nullptr;
  Access access{space, kind_, shape_.bytes, lanes, memory.addresses().data(), data};
  access.lanes = memory.reach(access, wave.number, pointers);
  if (access.lanes != 0) wave.strays.add(access, memory.lds().size(), {to_, static_cast<uint16_t>(words())});
  if (kind_ == Access::Kind::kAtomic) return update(wave, pointers, lanes, is_global);
  if (kind_ == Access::Kind::kStore) {
    memory.use().wrote_global |= is_global && lanes != 0;
    return store_lanes(shape_, &wave.row(from_), lanes, pointers);
  }
  if (coherent_ && is_global) {
    ++wave.shared.polls;
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }
  receive(wave, pointers, lanes);
}

void Transfer::receive(Wave& wave, const Pointers& from, uint64_t lanes) const {
  if (!to_lds_) return load_lanes(shape_, from, lanes, &wave.row(to_));
  Row words[4];
  load_lanes(shape_, from, lanes, words);
  Memory& memory = wave.shared.memory;
  const Shape piece{.bytes = std::max(shape_.bytes, 4U)};
  const uint32_t first = (wave.m0() & 0x3ffff) + lds_offset_;
  for (uint32_t lane = 0; lane < wave.size; ++lane)
    memory.addresses()[lane] = first + lane * std::bit_ceil(piece.bytes);
  Pointers to;
  memory.reach({Access::Space::kLds, Access::Kind::kStore, piece.bytes, lanes}, wave.number, to);
  store_lanes(piece, words, lanes, to);
}

void Transfer::update(Wave& wave, const Pointers& at, uint64_t lanes, bool is_global) const {
  const bool is_long = shape_.bytes == 8;
  bool any_changed = false;
  for_active(lanes, [&](uint32_t lane) {
    const auto value = [&](uint16_t first) {
      return wave.row(first)[lane] | (is_long ? uint64_t{wave.row(first + 1)[lane]} << 32 : 0);
    };
    const auto [old, changed] = atomic_->apply(at[lane], value(from_), value(second_), lane);
    any_changed |= changed;
    if (to_ != 0) wave.row(to_)[lane] = static_cast<uint32_t>(old);
    if (to_ != 0 && is_long) wave.row(to_ + 1)[lane] = old >> 32;
  });
  wave.shared.memory.use().wrote_global |= is_global && any_changed;
  if (is_global && !any_changed) ++wave.shared.polls;
}

void Transfer::miss(Wave& wave, uint64_t lanes) const {
  if (lanes == 0 || (to_ == 0 && !to_lds_)) return;
  std::array<std::byte, 16> zeros{};
  Pointers pointers;
  pointers.fill(zeros.data());
  receive(wave, pointers, lanes);
}

}  // namespace aqlprof::sim::execute
