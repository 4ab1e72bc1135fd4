// Gives memory physical addresses that do not depend on where the host has put it, so that no count does.
#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "simulator/execute/executor.h"

namespace aqlprof::sim::model {

// Allocations follow one another in the order of their first use, and each stays in one piece.
class AddressMap {
 public:
  // The first `scratch_bytes` of the scratch aperture are mapped too.
  AddressMap(execute::Surroundings& surroundings, uint64_t scratch_bytes);

  uint64_t physical(uint64_t address) {
    const uint64_t page = address / kPageBytes;
    Recent& recent = recent_[(page ^ page >> 8) % recent_.size()];
    if (recent.page != page) recent = {page, frame_of(address)};
    return recent.frame * kPageBytes + address % kPageBytes;
  }

 private:
  static constexpr uint64_t kPageBytes = 4096;

  struct Piece {
    uint64_t end_page;
    uint64_t first_frame;
  };

  struct Recent {
    uint64_t page = UINT64_MAX;
    uint64_t frame = 0;
  };

  [[gnu::noinline]] uint64_t frame_of(uint64_t address);
  uint64_t add(uint64_t first_page, uint64_t end_page);

  execute::Surroundings& surroundings_;
  std::map<uint64_t, Piece> pieces_;  // by first page
  uint64_t frames_ = 0;
  std::array<Recent, 256> recent_;
};

}  // namespace aqlprof::sim::model
