// A stream's bytes -> timed values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "library/stream/descriptor.h"

namespace aqlprof::stream {

// The counter reached its largest value during the interval, so the true count is unknown.
constexpr uint64_t kClamped = UINT64_MAX;

// Where in an XCC a value was counted, as the ABI packs it.
constexpr int kGlobalPlace = -1;
constexpr int kArrayShift = 16;
constexpr int kWgpShift = 24;

class Decoder {
 public:
  explicit Decoder(const Descriptor& descriptor);

  // Calls `visit(timestamp, value, event, place)` by sample, event, engine, array and WGP. Throws after the
  // last whole sample if a part of one follows.
  void for_each(std::span<const std::byte> data, auto visit) const {
    for (; data.size() >= sample_bytes_; data = data.subspan(sample_bytes_)) {
      const std::byte* sample = data.data();
      const auto timestamp = load<uint64_t>(sample);
#pragma GCC unroll 8
      for (const Column& column : columns_) {
        const uint32_t halves =
            load<uint16_t>(sample + column.low) | uint32_t{load<uint16_t>(sample + column.high)} << 16;
        visit(timestamp, halves == UINT32_MAX ? kClamped : halves & column.mask, column.event, column.place);
      }
    }
    if (!data.empty()) refuse_part(data.size());
  }

  // Each whole sample gives its timestamp, and then those values.
  size_t values_in(size_t bytes) const { return bytes / sample_bytes_ * (1 + columns_.size()); }
  void copy_values(std::span<const std::byte> data, uint64_t* to) const;

 private:
  // A 16-bit value stands for both of its halves, which saves a branch.
  struct Column {
    uint32_t low, high;  // in bytes from the start of a sample
    uint32_t mask;
    uint32_t event;
    int place;
  };

  template <class Word>
  static Word load(const std::byte* at) {
    Word word;
    std::memcpy(&word, at, sizeof word);
    return word;
  }
  [[noreturn]] void refuse_part(size_t bytes) const;

  size_t sample_bytes_;
  std::vector<Column> columns_;
};

}  // namespace aqlprof::stream
