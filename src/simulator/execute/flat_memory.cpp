// The flat, global and scratch instructions.
#include <fmt/core.h>

#include "simulator/execute/scalar_operands.h"
#include "simulator/execute/transfer.h"

namespace aqlprof::sim::execute {
namespace {

// The sum of a vector part, a scalar part and a constant, any of which may be absent.
class FlatAddress {
 public:
  // `vector` is the position of its operand. The scalar part is the last operand, where there is one.
  FlatAddress(Decoding& decoding, std::optional<size_t> vector)
      : is_flat_(decoding.syntax.mnemonic.starts_with("flat")),
        is_scratch_(decoding.syntax.mnemonic.starts_with("scratch")),
        by_lane_(!vector),
        offset_(decoding.syntax.number("offset").value_or(0)) {
    if (vector && decoding.operand(*vector).is_vector()) {
      vector_ = decoding.vector_source(*vector);
      is_long_ = decoding.operand(*vector).count == 2;
    }
    if (!is_flat_)
      scalar_ = {decoding, decoding.syntax.operands.back(), is_scratch_ ? Format::kU32 : Format::kU64};
  }

  void run(Wave& wave, const Transfer& transfer) const {
    const uint64_t lanes = wave.exec();
    Addresses& addresses = wave.shared.memory.addresses();
    compute(wave, addresses);
    if (is_flat_) return run_by_aperture(wave, transfer, addresses);
    transfer.run(wave, is_scratch_ ? Access::Space::kScratch : Access::Space::kGlobal, lanes);
  }

  AQLPROF_VECTORISED void compute(Wave& wave, Addresses& addresses) const {
    static constexpr Row kZeros{};
    const uint64_t base = scalar_.read(wave) + offset_;
    const uint64_t kept = is_scratch_ ? UINT32_MAX : UINT64_MAX;
    const Row& low = vector_ != 0 ? wave.row(vector_) : kZeros;
    const Row& high = is_long_ ? wave.row(vector_ + 1) : kZeros;
    for_lanes(wave.size, [&](size_t lane) {
      addresses[lane] = (base + (low[lane] | uint64_t{high[lane]} << 32)) & kept;
    });
    if (by_lane_) for_lanes(wave.size, [&](size_t lane) { addresses[lane] += 4 * lane; });
  }

 private:
  // The upper half of a flat address tells its space.
  static void run_by_aperture(Wave& wave, const Transfer& transfer, Addresses& addresses) {
    std::array<uint64_t, 3> lanes{};  // by space
    for_active(wave.exec(), [&](uint32_t lane) {
      const uint64_t aperture = addresses[lane] & ~uint64_t{UINT32_MAX};
      const size_t space = aperture == kLdsAperture ? 1 : aperture == kScratchAperture ? 2 : 0;
      lanes[space] |= uint64_t{1} << lane;
      if (space != 0) addresses[lane] -= aperture;
    });
    for (size_t space = 0; space < lanes.size(); ++space) {
      if (lanes[space] == 0) continue;
      wave.shared.memory.addresses() = addresses;
      transfer.run(wave, static_cast<Access::Space>(space), lanes[space]);
    }
  }

  bool is_flat_;
  bool is_scratch_;
  bool by_lane_;  // each lane has the word after that of the lane before
  bool is_long_ = false;
  uint16_t vector_ = 0;
  ScalarSource scalar_;
  uint64_t offset_;
};

Action flat_action(Decoding& decoding, Transfer transfer, std::optional<size_t> address) {
  return [where = FlatAddress(decoding, address),
          what = transfer.with_modifiers(decoding.syntax)](Wave& wave) { where.run(wave, what); };
}

Action flat_load(Decoding& decoding, const Shape& shape) {
  const isa::Syntax& syntax = decoding.syntax;
  if (syntax.has("lds") || syntax.mnemonic.find("_lds_") != std::string::npos) {
    return flat_action(decoding, Transfer::load_to_lds(shape, syntax.number("offset").value_or(0)), 0);
  }
  return flat_action(decoding, Transfer::load(shape, decoding.vector_target(0)), 1);
}

Action flat_atomic(Decoding& decoding, const Atomic& atomic) {
  const bool returns =
      decoding.syntax.operands.size() > (decoding.syntax.mnemonic.starts_with("flat") ? 2 : 3);
  const uint16_t to = returns ? decoding.vector_target(0) : 0;
  const uint16_t from = decoding.vector_source(returns ? 2 : 1);
  return flat_action(decoding, Transfer::atomic(atomic, to, from, from + atomic.bytes / 4), returns ? 1 : 0);
}

// M0 has a bit for each of 32 registers, which are kept in consecutive words.
Action flat_block(Decoding& decoding) {
  constexpr Shape kWord{.bytes = 4};
  const bool loads = decoding.syntax.mnemonic.find("load") != std::string::npos;
  const Access::Space space =
      decoding.syntax.mnemonic.starts_with("scratch") ? Access::Space::kScratch : Access::Space::kGlobal;
  const uint16_t first = loads ? decoding.vector_target(0) : decoding.vector_source(1);
  return [=, where = FlatAddress(decoding, loads ? 1 : 0)](Wave& wave) {
    Addresses start;
    where.compute(wave, start);
    for_active(wave.m0(), [&](uint32_t word) {
      Addresses& addresses = wave.shared.memory.addresses();
      for (uint32_t lane = 0; lane < wave.size; ++lane) addresses[lane] = start[lane] + 4 * word;
      (loads ? Transfer::load : Transfer::store)(kWord, first + word).run(wave, space, wave.exec());
    });
  };
}

}  // namespace

void define_flat_memory(InstructionSet& set) {
  for (const char* space : {"flat", "global", "scratch"}) {
    for (const Shape& shape : load_shapes()) {
      set.define(fmt::format("{0}_load_{1} {0}_load_{2} {0}_load_lds_{1} {0}_load_lds_{2}", space,
                             shape.older, shape.newer),
                 [&](Decoding& decoding) { return flat_load(decoding, shape); });
    }
    for (const Shape& shape : store_shapes()) {
      set.define(fmt::format("{0}_store_{1} {0}_store_{2}", space, shape.older, shape.newer),
                 [&](Decoding& decoding) {
                   return flat_action(decoding, Transfer::store(shape, decoding.vector_source(1)), 0);
                 });
    }
    for (const Atomic& atomic : atomics()) {
      set.define(names_of(fmt::format("{}_atomic_", space), atomic.in_memory),
                 [&](Decoding& decoding) { return flat_atomic(decoding, atomic); });
    }
  }
  set.define("global_load_dword_addtid global_load_addtid_b32", [](Decoding& decoding) {
    return flat_action(decoding, Transfer::load({.bytes = 4}, decoding.vector_target(0)), std::nullopt);
  });
  set.define("global_store_dword_addtid global_store_addtid_b32", [](Decoding& decoding) {
    return flat_action(decoding, Transfer::store({.bytes = 4}, decoding.vector_source(0)), std::nullopt);
  });
  set.define("global_load_block global_store_block scratch_load_block scratch_store_block", flat_block);
}

}  // namespace aqlprof::sim::execute
