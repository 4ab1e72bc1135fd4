// Writes token streams, without the decoder's tables, and collects what the decoder finds in them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "profiler/decode/decoder.h"

namespace aqlprof::decode {

using Bytes = std::vector<std::uint8_t>;

inline constexpr Generation kGenerations[] = {Generation::kGfx9, Generation::kGfx10, Generation::kGfx11,
                                              Generation::kGfx12};

// Every token takes no time, except for `wait`.
class Trace {
 public:
  struct Slot {
    std::uint64_t sa = 0, cu = 0, simd = 0, slot = 0;
  };

  static Trace without_header(Generation generation) { return Trace(generation, 0); }

  explicit Trace(Generation generation) : Trace(generation, generation == Generation::kGfx9 ? 8 : 0) {
    token(64, by_generation(0xFC011, 0x111, 0x191, 0x211));
  }

  Trace& token(int bits, std::uint64_t value) {
    for (; bits > 0; bits -= 4, value >>= 4, ++nibbles_) {
      if (nibbles_ % 2 == 0) bytes_.push_back(0);
      bytes_.back() |= (value & 0xF) << (nibbles_ % 2 * 4);
    }
    return *this;
  }

  // On gfx9, a multiple of 4.
  Trace& wait(std::uint64_t cycles) {
    if (!is_gfx9()) {
      return token(time_bits(), generation_ == Generation::kGfx10 ? 0x4001 | cycles << 16 : 1 | cycles << 12);
    }
    for (; cycles > 1020; cycles -= 1020) token(16, 0xFF0);
    return token(16, cycles / 4 << 4);
  }

  Trace& start(Slot at, std::uint64_t count = 64) {
    if (is_gfx9()) return token(32, 0x3 | gfx9_place(at) | count << 22);
    const int slot_shift = generation_ == Generation::kGfx12 ? 15 : 13;
    return token(32, 0xC | at.sa << 7 | at.simd << 8 | at.cu << 10 | at.slot << slot_shift | count << 25);
  }

  Trace& end(Slot at) {
    if (is_gfx9()) return token(16, 0x6 | gfx9_place(at));
    return token(20, 0x15 | at.sa << 8 | at.simd << 9 | at.cu << 11 | at.slot << 15);
  }

  Trace& wave(Slot at, std::uint64_t cycles) { return start(at).wait(cycles).end(at); }

  Trace& instruction(std::uint64_t opcode) {
    return token(is_gfx9() ? 16 : 20, (is_gfx9() ? 0xA : 0x2) | opcode << by_generation(11, 13, 13, 12));
  }

  Trace& write(std::uint64_t address, std::uint64_t value) {
    return token(64, (is_gfx9() ? 0x8C02 : 0x9) | address << 16 | value << 32);
  }
  Trace& signature() { return write(0xC342, 0x434F5200).write(0xC342, 524801); }
  Trace& pair(std::uint64_t channel, std::uint32_t value) {
    return write(0xC342, 4 | channel << 8).write(0xC342, value);
  }

  Trace& loss() { return token(by_generation(16, 24, 48, 64), by_generation(0x4000, 0x10051, 0x101, 0x101)); }
  Trace& impossible_token() { return is_gfx9() ? token(64, 0xFFF1) : token(4, 0x7); }

  std::size_t offset() const { return nibbles_ / 2; }

  // Padded to whole blocks, as a GPU leaves it.
  Bytes bytes() const {
    Bytes padded = bytes_;
    padded.resize(prefix_ + (padded.size() - prefix_ + 31) / 32 * 32);
    return padded;
  }

 private:
  Trace(Generation generation, std::size_t prefix) : generation_(generation), prefix_(prefix) {}

  static std::uint64_t gfx9_place(Slot at) { return at.sa << 5 | at.cu << 6 | at.slot << 10 | at.simd << 14; }
  bool is_gfx9() const { return generation_ == Generation::kGfx9; }
  int time_bits() const { return generation_ == Generation::kGfx11 ? 48 : 64; }
  int by_generation(int gfx9, int gfx10, int gfx11, int gfx12) const {
    return std::array{gfx9, gfx10, gfx11, gfx12}[static_cast<int>(generation_) - 9];
  }

  Generation generation_;
  std::size_t prefix_;
  Bytes bytes_;
  std::size_t nibbles_ = 0;
};

struct Findings {
  std::vector<Wave> waves;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> occupancy;
  std::vector<Marker> markers;
  std::vector<Notice> notices;
  Summary summary;

  bool operator==(const Findings&) const = default;
};

inline Findings decoded(std::span<const std::uint8_t> bytes, std::optional<Generation> generation = {},
                        std::size_t piece_size = SIZE_MAX) {
  struct Collector : Listener {
    void wave(const Wave& wave) override { found.waves.push_back(wave); }
    void occupancy(std::uint64_t time, std::uint32_t waves) override {
      found.occupancy.emplace_back(time, waves);
    }
    void marker(const Marker& marker) override { found.markers.push_back(marker); }
    void notice(const Notice& notice) override { found.notices.push_back(notice); }
    Findings found;
  } collector;

  Decoder decoder(collector, generation);
  while (!bytes.empty()) {
    const auto piece = bytes.first(std::min(piece_size, bytes.size()));
    decoder.feed(piece);
    bytes = bytes.subspan(piece.size());
  }
  collector.found.summary = decoder.finish();
  return collector.found;
}

inline Findings decoded(const Trace& trace) { return decoded(trace.bytes()); }

}  // namespace aqlprof::decode
