// Assembles markers from the words that a profiler writes to the trace's four user-data registers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <unordered_set>
#include <vector>

#include "profiler/decode/records.h"

namespace aqlprof::decode {

class MarkerReader {
 public:
  MarkerReader(Listener& listener, Summary& summary) : listener_(listener), summary_(summary) {}

  // Any register write in the trace.
  void write(std::uint32_t address, std::uint32_t word, std::uint64_t time) {
    const std::uint32_t number = address - kUserData0;
    if (number < kUserDataRegisters) user_data(number, word, time);
  }

  void emit(const Marker& marker);

  // At a gap or at the end: no marker that has begun will be completed.
  void interrupt();

 private:
  static constexpr std::uint32_t kUserData0 = 0xC340;
  static constexpr std::uint32_t kUserDataRegisters = 4;

  void user_data(std::uint32_t number, std::uint32_t word, std::uint64_t time);
  bool read_marker_word(std::uint32_t word, std::uint64_t time);
  bool read_clock_word(std::uint32_t word, std::uint64_t time);
  void read_pair(const Marker& pair);
  std::optional<Marker> code_object(const Marker& tail);
  bool held_ends_with(std::initializer_list<std::uint32_t> channels) const;
  std::uint64_t take_held_value();
  void release_held();

  Listener& listener_;
  Summary& summary_;
  bool has_signature_ = false;
  std::optional<std::uint32_t> open_channel_;  // of a pair whose second word comes next
  std::vector<Marker> held_;                   // user markers, unless they turn out to describe a code object
  std::unordered_set<std::uint64_t> loaded_;
  std::vector<std::uint32_t> clock_words_;
};

}  // namespace aqlprof::decode
