// The buffer instructions, but for those that convert a texel's format.
#include <fmt/core.h>

#include "simulator/execute/buffer.h"
#include "simulator/execute/scalar_operands.h"
#include "simulator/execute/transfer.h"

namespace aqlprof::sim::execute {
namespace {

class BufferAccess {
 public:
  // The last three operands are the vector part, the descriptor and the scalar part.
  BufferAccess(Decoding& decoding, Transfer transfer)
      : transfer_(transfer.with_modifiers(decoding.syntax)),
        major_(decoding.architecture.major),
        descriptor_(Buffer::operand(decoding, decoding.syntax.operands.size() - 2)),
        scalar_(decoding, decoding.syntax.operands.back()),
        constant_(decoding.syntax.number("offset").value_or(0)) {
    const bool has_index = decoding.syntax.has("idxen");
    const bool has_offset = decoding.syntax.has("offen");
    const uint16_t vector =
        has_index || has_offset ? decoding.vector_source(decoding.syntax.operands.size() - 3) : 0;
    if (has_index) indices_ = vector;
    if (has_offset) offsets_ = vector + (has_index ? 1 : 0);
  }

  void operator()(Wave& wave) const {
    const Buffer buffer(wave, descriptor_);
    // A load may overwrite the registers of its own addresses.
    Places places{.skipped = static_cast<uint32_t>(scalar_.read(wave))};
    for (uint32_t lane = 0; lane < wave.size; ++lane) {
      places.indices[lane] = (indices_ != 0 ? wave.row(indices_)[lane] : 0) + (buffer.adds_lane ? lane : 0);
      places.offsets[lane] = (offsets_ != 0 ? wave.row(offsets_)[lane] : 0) + constant_;
    }
    if (buffer.is_scratch()) return run_on_scratch(wave, buffer, places);

    // Each word is checked by itself, and in a swizzled buffer has a place of its own.
    const bool whole =
        transfer_.words() == 1 ||
        (swizzle_size(buffer) == 0 && inside(wave, buffer, places, 0, transfer_.bytes()) == wave.exec());
    for (uint32_t word = 0; word < (whole ? 1 : transfer_.words()); ++word) {
      const Transfer part = whole ? transfer_ : transfer_.word(word);
      const uint64_t lanes = inside(wave, buffer, places, 4 * word, part.bytes());
      Addresses& addresses = wave.shared.memory.addresses();
      for (uint32_t lane = 0; lane < wave.size; ++lane) {
        addresses[lane] = buffer.address + places.skipped +
                          place(buffer, places.indices[lane], places.offsets[lane] + 4 * word);
      }
      part.run(wave, Access::Space::kGlobal, lanes);
      part.miss(wave, wave.exec() & ~lanes);
    }
  }

 private:
  struct Places {
    uint32_t skipped;  // bytes, for all lanes
    Row indices;
    Row offsets;
  };

  // Hardware interleaves the lanes' words, so what is added for the whole wave counts each lane's bytes.
  void run_on_scratch(Wave& wave, const Buffer& buffer, const Places& places) const {
    const uint32_t frame = static_cast<uint32_t>(buffer.address + places.skipped) / wave.size;
    Addresses& addresses = wave.shared.memory.addresses();
    for (uint32_t lane = 0; lane < wave.size; ++lane) addresses[lane] = frame + places.offsets[lane];
    transfer_.run(wave, Access::Space::kScratch, wave.exec());
  }

  uint32_t swizzle_size(const Buffer& buffer) const {
    return major_ < 11 ? (buffer.swizzle >> 1) * 4 : buffer.swizzle == 0 ? 0 : 2 << buffer.swizzle;
  }

  uint64_t place(const Buffer& buffer, uint64_t index, uint32_t offset) const {
    const uint32_t size = swizzle_size(buffer);
    if (size == 0) return index * buffer.stride + offset;
    const uint64_t group = index / buffer.index_stride * buffer.stride + offset / size * size;
    return group * buffer.index_stride + index % buffer.index_stride * size + offset % size;
  }

  // The active lanes for which `bytes`, from `from` past their offset on, are within the buffer.
  uint64_t inside(const Wave& wave, const Buffer& buffer, const Places& places, uint32_t from,
                  uint32_t bytes) const {
    enum Check : uint32_t { kIndexAndOffset, kIndex, kAnyRecords, kBytes };
    const bool is_raw =
        buffer.stride == 0 || (major_ == 9 ? indices_ == 0 && !buffer.adds_lane : swizzle_size(buffer) == 0);
    const uint32_t chosen = major_ == 9 ? kBytes : buffer.bounds;
    const uint32_t check = chosen != kBytes || is_raw ? chosen : major_ == 9 ? kIndex : kIndexAndOffset;
    uint64_t lanes = 0;
    for_active(wave.exec(), [&](uint32_t lane) {
      const uint64_t end = uint64_t{places.offsets[lane] + from} + bytes;
      const bool holds = check == kBytes        ? end + places.skipped <= buffer.records
                         : check == kAnyRecords ? buffer.records != 0
                                                : places.indices[lane] < buffer.records &&
                                                      (check == kIndex || end <= buffer.stride);
      lanes |= uint64_t{holds} << lane;
    });
    return lanes;
  }

  Transfer transfer_;
  uint32_t major_;
  uint16_t descriptor_;
  uint16_t indices_ = 0;
  uint16_t offsets_ = 0;
  ScalarSource scalar_;
  uint32_t constant_;
};

Action buffer_load(Decoding& decoding, const Shape& shape) {
  const isa::Syntax& syntax = decoding.syntax;
  const bool to_lds = syntax.has("lds") || syntax.mnemonic.find("_lds_") != std::string::npos;
  return BufferAccess(decoding, to_lds ? Transfer::load_to_lds(shape, syntax.number("offset").value_or(0))
                                       : Transfer::load(shape, decoding.vector_target(0)));
}

// The old value, if it is wanted, replaces the data.
Action buffer_atomic(Decoding& decoding, const Atomic& atomic) {
  const isa::Syntax& syntax = decoding.syntax;
  const isa::Modifier* hint = syntax.find("th");
  const bool returns =
      syntax.has("glc") || syntax.has("sc0") || (hint != nullptr && hint->value.ends_with("RETURN"));
  const uint16_t data = decoding.vector_source(0);
  if (returns) decoding.note_write(register_operand(data, atomic.bytes / 4));
  return BufferAccess(decoding, Transfer::atomic(atomic, returns ? data : 0, data, data + atomic.bytes / 4));
}

}  // namespace

void define_buffer_memory(InstructionSet& set) {
  for (const Shape& shape : load_shapes()) {
    set.define(fmt::format("buffer_load_{0} buffer_load_{1} buffer_load_lds_{1}", shape.older, shape.newer),
               [&](Decoding& decoding) { return buffer_load(decoding, shape); });
  }
  for (const Shape& shape : store_shapes()) {
    set.define(fmt::format("buffer_store_{} buffer_store_{}", shape.older, shape.newer),
               [&](Decoding& decoding) -> Action {
                 return BufferAccess(decoding, Transfer::store(shape, decoding.vector_source(0)));
               });
  }
  for (const Atomic& atomic : atomics()) {
    set.define(names_of("buffer_atomic_", atomic.in_memory),
               [&](Decoding& decoding) { return buffer_atomic(decoding, atomic); });
  }
}

}  // namespace aqlprof::sim::execute
