// Who last touched each piece of a memory.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace aqlprof::sim::checks {

// What an access means for races.
enum class Role : uint8_t {
  kNone,
  kRead,
  kWrite,
  kUpdate,    // an atomic that computes, such as an addition
  kPoll,      // an atomic or volatile load
  kExchange,  // an atomic that passes on a flag or a lock
};

struct Touch {
  uint64_t time : 40;
  uint64_t instruction : 24;  // its number, as the race check counts them
  uint32_t workgroup;
  uint16_t item;
  Role role;
};

// A word, or a byte on a page where any access has split a word.
struct Cell {
  Touch write{};
  Touch read{};
  uint32_t value = 0;  // of the write
  bool value_known = false;
};

class Shadow {
 public:
  // Calls visit(cell, offset, size) for the cells of these bytes, with the offset counted from `address`.
  template <typename Visit>
  void for_cells(uint64_t address, uint32_t bytes, Visit visit) {
    for (uint32_t offset = 0; offset < bytes;) {
      std::vector<Cell>& page = page_of(address + offset);
      if ((address | bytes) % 4 != 0 && page.size() != kPageBytes) split(page);
      const uint32_t size = page.size() == kPageBytes ? 1 : 4;
      visit(page[(address + offset) % kPageBytes / size], offset, size);
      offset += size;
    }
  }

 private:
  static constexpr uint64_t kPageBytes = 256;

  std::vector<Cell>& page_of(uint64_t address) {
    if (recent_ == nullptr || address / kPageBytes != recent_number_) {
      recent_number_ = address / kPageBytes;
      recent_ = &pages_.try_emplace(recent_number_, kPageBytes / 4).first->second;
    }
    return *recent_;
  }

  static void split(std::vector<Cell>& page) {
    std::vector<Cell> bytes(kPageBytes);
    for (uint32_t i = 0; i < kPageBytes; ++i) {
      bytes[i] = page[i / 4];
      bytes[i].value = bytes[i].value >> 8 * (i % 4) & 0xff;
    }
    page.swap(bytes);
  }

  std::unordered_map<uint64_t, std::vector<Cell>> pages_;
  std::vector<Cell>* recent_ = nullptr;
  uint64_t recent_number_ = 0;
};

}  // namespace aqlprof::sim::checks
