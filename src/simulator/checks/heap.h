// What the program has allocated from the runtime, to the byte. The driver sees only whole pages, and the
// runtime deals those out in pieces.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "base/address_ranges.h"

namespace aqlprof::sim::checks {

class Heap {
 public:
  // So many more bytes are allocated after each block, so that an overrun does not land in the next.
  static constexpr uint64_t kRedZone = 4096;

  struct Block {
    // A block that is freed is held for a while, so that a stale pointer does not find a new one.
    enum class State : uint8_t { kLive, kHeld, kGone };

    uint64_t address = 0;
    uint64_t size = 0;
    State state = State::kLive;
  };

  void add(uint64_t address, uint64_t size);
  // These give the addresses of the blocks that the runtime may now have back. The first takes a live one.
  std::vector<uint64_t> hold(uint64_t address);
  std::vector<uint64_t> let_go_of_all() { return let_go(0); }

  // Null if there is none. A block that has been freed is known until its place is taken.
  const Block* holding(uint64_t address) const { return range_holding(blocks_, address); }
  const std::deque<Block>& held() const { return held_; }

  // Such as "4 bytes before an allocation of 8 bytes at 0x1000".
  std::string whereabouts(uint64_t address) const;

 private:
  std::vector<uint64_t> let_go(uint64_t kept_bytes);

  std::map<uint64_t, Block> blocks_;
  std::deque<Block> held_;  // the oldest first
  uint64_t held_bytes_ = 0;
};

}  // namespace aqlprof::sim::checks
