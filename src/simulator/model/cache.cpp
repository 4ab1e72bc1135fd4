#include "simulator/model/cache.h"

#include <algorithm>
#include <bit>

#include "simulator/execute/lanes.h"

namespace aqlprof::sim::model {
namespace {

uint64_t moved_to_front(uint64_t order, uint64_t way) {
  constexpr uint64_t kOnes = 0x1111111111111111;
  const uint64_t differences = order ^ way * kOnes;
  const uint32_t place = std::countr_zero((differences - kOnes) & ~differences & kOnes << 3) - 3;
  const uint64_t younger = (uint64_t{1} << place) - 1;
  return (order & ~younger << 4) | (order & younger) << 4 | way;
}

}  // namespace

Cache::Cache(uint64_t bytes, uint32_t line_bytes)
    : set_count_(std::max<uint64_t>(bytes / line_bytes / kWays, 1)) {}

AQLPROF_VECTORISED Cache::Line& Cache::touch(uint32_t number) {
  if (places_.empty()) places_.resize(set_count_);
  // Mixing the upper bits in spreads strides of a power of two over the sets, as hardware's hashes do.
  const uint32_t round = number >> std::bit_width(set_count_ - 1);
  uint32_t& place = places_[(number + (round * 0x9E3779B1 >> 16)) % set_count_];
  if (place == 0) {
    sets_.emplace_back();
    place = sets_.size();
  }

  Set& set = sets_[place - 1];
  uint32_t found = 0;
  for (uint32_t way = 0; way < kWays; ++way) found |= set.tags[way] == number + 1 ? way + 1 : 0;
  const uint32_t way = found != 0 ? found - 1 : set.order >> 60;
  evicted_.reset();
  if (found == 0) {
    if (set.tags[way] != 0) evicted_ = {set.tags[way] - 1, set.lines[way]};
    set.tags[way] = number + 1;
    set.lines[way] = {};
  }
  set.order = moved_to_front(set.order, way);
  return set.lines[way];
}

std::vector<Cache::Entry> Cache::flush() {
  std::vector<Entry> written;
  for (const Set& set : sets_) {
    for (uint32_t way = 0; way < kWays; ++way) {
      if (set.lines[way].dirty != 0) written.push_back({set.tags[way] - 1, set.lines[way]});
    }
  }
  places_.clear();
  sets_.clear();
  return written;
}

}  // namespace aqlprof::sim::model
