#include "simulator/model/address_map.h"

#include <algorithm>
#include <iterator>

namespace aqlprof::sim::model {

AddressMap::AddressMap(execute::Surroundings& surroundings, uint64_t scratch_bytes)
    : surroundings_(surroundings) {
  add(execute::kScratchAperture / kPageBytes, (execute::kScratchAperture + scratch_bytes) / kPageBytes + 1);
}

uint64_t AddressMap::add(uint64_t first_page, uint64_t end_page) {
  // Like real allocations, all start on the same channel.
  constexpr uint64_t kAlignment = 16;
  const uint64_t first_frame = frames_;
  frames_ += (end_page - first_page + kAlignment - 1) / kAlignment * kAlignment;
  pieces_[first_page] = {end_page, first_frame};
  return first_frame;
}

uint64_t AddressMap::frame_of(uint64_t address) {
  const uint64_t page = address / kPageBytes;
  const auto after = pieces_.upper_bound(page);
  uint64_t free_from = 0;
  if (after != pieces_.begin()) {
    const auto& [first_page, piece] = *std::prev(after);
    if (page < piece.end_page) return piece.first_frame + page - first_page;
    free_from = piece.end_page;
  }
  // A line may start before its allocation, and small allocations may share a page.
  execute::Region region = surroundings_.region(address);
  if (region.size == 0) region = {address, 1};
  const uint64_t first_page = std::max(free_from, region.address / kPageBytes);
  const uint64_t end_page = (region.address + region.size - 1) / kPageBytes + 1;
  return add(first_page, after == pieces_.end() ? end_page : std::min(end_page, after->first)) + page -
         first_page;
}

}  // namespace aqlprof::sim::model
