// What a vector instruction does with memory once it has its addresses: the same in every space.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "simulator/execute/instruction_set.h"

namespace aqlprof::sim::execute {

// What one lane loads or stores.
struct Shape {
  enum class Part : uint8_t { kWhole, kLowHalf, kHighHalf };

  // The ends of its names: in memory up to gfx10, in memory from gfx11 on, and in LDS. Empty if it has none.
  std::string_view older, newer, lds;
  uint32_t bytes;
  bool is_signed = false;
  Part part = Part::kWhole;  // of the register
};

std::span<const Shape> load_shapes();
std::span<const Shape> store_shapes();

struct Atomic {
  struct Outcome {
    uint64_t old;
    bool changed;
  };

  // Throws a Violation, for this lane, if the bytes are not aligned.
  Outcome apply(std::byte* at, uint64_t data, uint64_t second, uint32_t lane = 0) const;

  // The ends of its names, separated by spaces. In LDS, `rtn` may go before the last part.
  std::string_view in_memory, in_lds;
  uint32_t bytes;
  uint64_t (*updated)(uint64_t old, uint64_t data, uint64_t second);
};

std::span<const Atomic> atomics();

class Transfer {
 public:
  static Transfer load(const Shape& shape, uint16_t to);
  static Transfer store(const Shape& shape, uint16_t from);
  // `to` is 0 if the old value is not wanted. Some take a second register, such as one to compare with.
  static Transfer atomic(const Atomic& atomic, uint16_t to, uint16_t from, uint16_t second);
  // To LDS, from `offset` past the address in M0 on, with each lane's piece after that of the lane before.
  static Transfer load_to_lds(const Shape& shape, uint32_t offset);

  // Takes note of the modifiers that make an access coherent. Throws for those that we lack.
  Transfer& with_modifiers(const isa::Syntax& syntax);

  uint32_t bytes() const { return shape_.bytes; }
  // It can be done in this many parts, each of a word.
  uint32_t words() const { return atomic_ != nullptr || to_lds_ ? 1 : (shape_.bytes + 3) / 4; }
  Transfer word(uint32_t which) const;

  // The addresses are in Memory::addresses().
  void run(Wave& wave, Access::Space space, uint64_t lanes) const;
  // For lanes that are outside a buffer: a load gets 0, and nothing is stored.
  void miss(Wave& wave, uint64_t lanes) const;

 private:
  void receive(Wave& wave, const Pointers& from, uint64_t lanes) const;
  void update(Wave& wave, const Pointers& at, uint64_t lanes, bool is_global) const;

  Access::Kind kind_ = Access::Kind::kLoad;
  Shape shape_{};
  const Atomic* atomic_ = nullptr;
  uint16_t to_ = 0;
  uint16_t from_ = 0;
  uint16_t second_ = 0;
  bool coherent_ = false;
  bool to_lds_ = false;
  uint32_t lds_offset_ = 0;
};

// Each of the words in `ends`, after `start`.
std::string names_of(std::string_view start, std::string_view ends);

}  // namespace aqlprof::sim::execute
