#include "simulator/model/cache.h"

#include <algorithm>
#include <bit>

namespace aqlprof::sim::model {
namespace {

constexpr uint32_t kValid = 1U << 31;

uint64_t moved_to_front(uint64_t order, uint64_t way) {
  constexpr uint64_t kOnes = 0x1111111111111111;
  const uint64_t differences = order ^ way * kOnes;
  const uint32_t place = std::countr_zero((differences - kOnes) & ~differences & kOnes << 3) - 3;
  const uint64_t younger = (uint64_t{1} << place) - 1;
  return (order & ~younger << 4) | (order & younger) << 4 | way;
}

}  // namespace

Cache::Cache(uint64_t bytes, uint32_t line_bytes)
    : set_count_(std::max<uint64_t>(bytes / line_bytes / kWays, 1)), places_(set_count_) {
  sets_.reserve(set_count_);
}

Cache::Set& Cache::make_set(uint32_t index) {
  places_[index] = sets_.size() + 1;
  return sets_.emplace_back();
}

Cache::Line& Cache::touch(uint32_t number) {
  // Mixing the upper bits in spreads strides of a power of two over the sets, as hardware's hashes do.
  const uint32_t round = number >> std::bit_width(set_count_ - 1);
  const uint32_t index = (number + (round * 0x9E3779B1 >> 16)) % set_count_;
  Set& set = places_[index] != 0 ? sets_[places_[index] - 1] : make_set(index);
  evicted_.reset();
  if (const uint32_t newest = set.order % kWays; set.tags[newest] == (number | kValid))
    return set.lines[newest];
  uint32_t found = 0;
  for (uint32_t way = 0; way < kWays; ++way) found |= set.tags[way] == (number | kValid) ? way + 1 : 0;
  const uint32_t way = found != 0 ? found - 1 : set.order >> 60;
  if (found == 0) {
    if (set.tags[way] != 0) evicted_ = {set.tags[way] & ~kValid, set.lines[way]};
    set.tags[way] = number | kValid;
    set.lines[way] = {};
  }
  set.order = moved_to_front(set.order, way);
  return set.lines[way];
}

std::vector<Cache::Entry> Cache::flush() {
  std::vector<Entry> written;
  for (const Set& set : sets_) {
    for (uint32_t way = 0; way < kWays; ++way) {
      if (set.lines[way].dirty != 0) written.push_back({set.tags[way] & ~kValid, set.lines[way]});
    }
  }
  std::ranges::fill(places_, 0);
  sets_.clear();
  return written;
}

}  // namespace aqlprof::sim::model
