// A wave that is given instructions as text, and number formats worked out apart from the simulator's.
#pragma once

#include <cmath>
#include <map>
#include <string>

#include "simulator/execute/bare_gpu.h"
#include "simulator/execute/operation.h"

namespace aqlprof::test {

class OneWave {
 public:
  OneWave(const std::string& target, uint32_t size)
      : architecture_(target),
        shared_{sim::execute::Memory(buffers, launch(size), 1), barriers_},
        wave(shared_, size, 0) {
    for (uint32_t vector = 0; vector < 256; ++vector) row(vector).fill(0);
    wave.set_mask(isa::kExec, ~uint64_t{0});
    wave.mode = 0xf0;  // denormals are kept
  }

  void run(const std::string& text) {
    shared_.memory.begin_instruction();
    sim::execute::operation_of({.text = text}, 0, architecture_, wave.size).action(wave);
  }

  sim::execute::Row& row(uint32_t vector) { return wave.row(isa::kFirstVector + vector); }

  // Element `item`, of `bits` bits, in a lane's registers from `vector` on.
  uint64_t get(uint32_t vector, uint32_t lane, uint32_t item, uint32_t bits) {
    uint64_t code = 0;
    for (uint32_t bit = 0, at = item * bits; bit < bits; ++bit, ++at) {
      code |= uint64_t{row(vector + at / 32)[lane] >> at % 32 & 1} << bit;
    }
    return code;
  }
  void set(uint32_t vector, uint32_t lane, uint32_t item, uint32_t bits, uint64_t code) {
    for (uint32_t bit = 0, at = item * bits; bit < bits; ++bit, ++at) {
      uint32_t& word = row(vector + at / 32)[lane];
      word = (word & ~(1U << at % 32)) | (code >> bit & 1) << at % 32;
    }
  }

  Buffers buffers;

 private:
  static sim::execute::Launch launch(uint32_t size) {
    return {.kernel = {.properties = static_cast<uint16_t>(size == 32 ? 1 << 10 : 0)}, .lds_bytes = 4096};
  }

  sim::execute::Architecture architecture_;
  sim::execute::GridBarriers barriers_;
  sim::execute::Shared shared_;

 public:
  sim::execute::Wave wave;
};

// Only for finite numbers that the format holds exactly.
struct Encoding {
  Encoding(const std::string& name, const std::string& target) {
    static const std::map<std::string, std::pair<int, int>> kReals = {
        {"f64", {11, 52}}, {"f32", {8, 23}}, {"xf32", {8, 23}}, {"f16", {5, 10}}, {"bf16", {8, 7}},
        {"fp8", {4, 3}},   {"bf8", {5, 2}},  {"fp6", {2, 3}},   {"bf6", {3, 2}},  {"fp4", {2, 1}}};
    const auto real = kReals.find(name);
    if (real == kReals.end()) {
      bits = std::stoi(name.substr(name.find_first_of("0123456789")));
      return;
    }
    fraction = real->second.second;
    bits = 1 + real->second.first + fraction;
    bias = (1 << (real->second.first - 1)) - (bits == 8 && target == "gfx942" ? 0 : 1);
  }

  uint64_t code(double value) const {
    if (fraction == 0) return static_cast<int64_t>(value) & ((uint64_t{1} << bits) - 1);
    if (value == 0) return 0;
    const int exponent = std::max(std::ilogb(value) + bias, 1);
    const auto steps = static_cast<uint64_t>(std::ldexp(std::abs(value), fraction + bias - exponent));
    return uint64_t{value < 0} << (bits - 1) | ((static_cast<uint64_t>(exponent - 1) << fraction) + steps);
  }

  uint32_t bits = 0;
  int fraction = 0;
  int bias = 0;
};

// Such as "v[8:11]", for this many bits.
inline std::string registers(uint32_t first, uint32_t bits) {
  const uint32_t last = first + (bits + 31) / 32 - 1;
  return last == first ? "v" + std::to_string(first)
                       : "v[" + std::to_string(first) + ":" + std::to_string(last) + "]";
}

}  // namespace aqlprof::test
