// The instructions of the local data share. Those that only move values between lanes are in
// vector_moves.cpp.
#include <fmt/core.h>

#include "base/words.h"
#include "simulator/execute/transfer.h"

namespace aqlprof::sim::execute {
namespace {

AQLPROF_VECTORISED void add_offset(uint32_t wave_size, const Row& starts, uint32_t offset,
                                   Addresses& addresses) {
  for_lanes(wave_size, [&](size_t lane) { addresses[lane] = starts[lane] + offset; });
}

void run_on_lds(Wave& wave, const Transfer& transfer, const Row& starts, uint32_t offset) {
  add_offset(wave.size, starts, offset, wave.shared.memory.addresses());
  transfer.run(wave, Access::Space::kLds, wave.exec());
}

uint32_t lds_offset(const Decoding& decoding) { return decoding.syntax.number("offset").value_or(0); }

Action lds_action(Decoding& decoding, Transfer transfer, size_t address) {
  return [what = transfer.with_modifiers(decoding.syntax), starts = decoding.vector_source(address),
          offset = lds_offset(decoding)](Wave& wave) { run_on_lds(wave, what, wave.row(starts), offset); };
}

// Two elements, at offsets that count elements or 64 of them. `transfer_of` takes 0 or 1.
template <typename TransferOf>
Action lds_pair(Decoding& decoding, size_t address, TransferOf transfer_of) {
  const isa::Syntax& syntax = decoding.syntax;
  const uint32_t bytes = syntax.mnemonic.ends_with("b64") ? 8 : 4;
  const bool strides = syntax.mnemonic.find("st64") != std::string::npos ||
                       syntax.mnemonic.find("stride64") != std::string::npos;
  const auto offset = [&](const char* name) {
    return static_cast<uint32_t>(syntax.number(name).value_or(0)) * bytes * (strides ? 64 : 1);
  };
  return [first = transfer_of(0, bytes).with_modifiers(syntax), second = transfer_of(1, bytes),
          near = offset("offset0"), far = offset("offset1"),
          address = decoding.vector_source(address)](Wave& wave) {
    // The first element may overwrite the address.
    const Row starts = wave.row(address);
    run_on_lds(wave, first, starts, near);
    run_on_lds(wave, second, starts, far);
  };
}

void define_lds_pairs(InstructionSet& set) {
  for (const char* size : {"b32", "b64"}) {
    set.define(
        fmt::format("ds_read2_{0} ds_read2st64_{0} ds_load_2addr_{0} ds_load_2addr_stride64_{0}", size),
        [](Decoding& decoding) {
          return lds_pair(decoding, 1, [to = decoding.vector_target(0)](uint32_t which, uint32_t bytes) {
            return Transfer::load({.bytes = bytes}, to + which * bytes / 4);
          });
        });
    set.define(
        fmt::format("ds_write2_{0} ds_write2st64_{0} ds_store_2addr_{0} ds_store_2addr_stride64_{0}", size),
        [](Decoding& decoding) {
          return lds_pair(decoding, 0, [&](uint32_t which, uint32_t bytes) {
            return Transfer::store({.bytes = bytes}, decoding.vector_source(1 + which));
          });
        });
  }
}

// Each lane has the word after that of the lane before, from the address in M0 on.
Action lds_by_lane(Decoding& decoding, Transfer transfer) {
  return [what = transfer.with_modifiers(decoding.syntax), offset = lds_offset(decoding)](Wave& wave) {
    Row starts;
    for (uint32_t lane = 0; lane < kMostLanes; ++lane) starts[lane] = 4 * lane;
    run_on_lds(wave, what, starts, (wave.m0() & 0xffff) + offset);
  };
}

// Adds the number of active lanes to one word, or takes it away. All lanes get the old value.
Action lds_count_lanes(Decoding& decoding) {
  if (decoding.syntax.has("gds")) throw std::invalid_argument("GDS is not modelled");
  const uint32_t sign = decoding.syntax.mnemonic == "ds_append" ? 1 : -1;
  static constexpr Atomic kSum{"", "", 4, [](uint64_t old, uint64_t data, uint64_t) { return old + data; }};
  return [=, to = decoding.vector_target(0), offset = lds_offset(decoding)](Wave& wave) {
    if (wave.exec() == 0) return;
    const uint32_t lane = std::countr_zero(wave.exec());
    wave.shared.memory.addresses().fill((wave.m0() & 0xffff) + offset);
    Pointers at;
    wave.shared.memory.reach({Access::Space::kLds, Access::Kind::kAtomic, 4, uint64_t{1} << lane},
                             wave.number, at);
    Row old;
    old.fill(kSum.apply(at[lane], uint64_t{sign} * std::popcount(wave.exec()), 0, lane).old);
    blend(wave.row(to), old, wave.exec());
  };
}

Action lds_atomic(Decoding& decoding, const Atomic& atomic) {
  const size_t address = decoding.syntax.mnemonic.find("_rtn_") != std::string::npos ? 1 : 0;
  const uint16_t to = address == 1 ? decoding.vector_target(0) : 0;
  const uint16_t from = decoding.vector_source(address + 1);
  const uint16_t second =
      decoding.syntax.operands.size() > address + 2 ? decoding.vector_source(address + 2) : from;
  return lds_action(decoding, Transfer::atomic(atomic, to, from, second), address);
}

}  // namespace

void define_lds(InstructionSet& set) {
  for (const Shape& shape : load_shapes()) {
    set.define(fmt::format("ds_read_{0} ds_load_{0}", shape.lds), [&](Decoding& decoding) {
      return lds_action(decoding, Transfer::load(shape, decoding.vector_target(0)), 1);
    });
  }
  for (const Shape& shape : store_shapes()) {
    set.define(fmt::format("ds_write_{0} ds_store_{0}", shape.lds), [&](Decoding& decoding) {
      return lds_action(decoding, Transfer::store(shape, decoding.vector_source(1)), 0);
    });
  }
  for (const Atomic& atomic : atomics()) {
    for (const std::string& name : split_words(atomic.in_lds)) {
      const size_t type = name.rfind('_');
      set.define(fmt::format("ds_{} ds_{}_rtn{}", name, name.substr(0, type), name.substr(type)),
                 [&](Decoding& decoding) { return lds_atomic(decoding, atomic); });
    }
  }
  define_lds_pairs(set);
  set.define("ds_read_addtid_b32 ds_load_addtid_b32", [](Decoding& decoding) {
    return lds_by_lane(decoding, Transfer::load({.bytes = 4}, decoding.vector_target(0)));
  });
  set.define("ds_write_addtid_b32 ds_store_addtid_b32", [](Decoding& decoding) {
    return lds_by_lane(decoding, Transfer::store({.bytes = 4}, decoding.vector_source(0)));
  });
  set.define("ds_append ds_consume", lds_count_lanes);
}

}  // namespace aqlprof::sim::execute
