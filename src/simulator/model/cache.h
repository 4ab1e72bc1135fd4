// A set-associative cache that evicts the least recently used line. It holds tags, and no data.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace aqlprof::sim::model {

class Cache {
 public:
  struct Line {
    uint64_t ready : 55;  // when its data arrives
    uint64_t filled : 1;  // by a read; else it has only what was written
    uint64_t dirty : 8;   // a bit for each sector
  };

  struct Entry {
    uint32_t number;
    Line line;
  };

  Cache(uint64_t bytes, uint32_t line_bytes);

  // The line of this number, until the next call. It is a blank one if the cache did not have it.
  Line& touch(uint32_t number);
  // What the last touch pushed out.
  const std::optional<Entry>& evicted() const { return evicted_; }

  // Empties the cache, and returns the lines that had been written to.
  [[gnu::noinline]] std::vector<Entry> flush();

 private:
  static constexpr uint32_t kWays = 16;

  struct Set {
    std::array<uint32_t, kWays> tags{};   // a line's number with the top bit set, or 0
    uint64_t order = 0xFEDCBA9876543210;  // four bits for each way, the most recent lowest
    std::array<Line, kWays> lines{};
  };

  [[gnu::noinline]] Set& make_set(uint32_t index);

  uint32_t set_count_;
  // A set is made when it is first used, so that a small dispatch costs little.
  std::vector<uint32_t> places_;  // in `sets_`, plus 1
  std::vector<Set> sets_;
  std::optional<Entry> evicted_;
};

}  // namespace aqlprof::sim::model
