// Ranges of addresses that do not overlap, in a map by their starts.
#pragma once

#include <cstdint>
#include <iterator>
#include <map>

namespace aqlprof {

// Null if none holds the address.
template <typename Range>
const Range* range_holding(const std::map<uint64_t, Range>& ranges, uint64_t address) {
  const auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return nullptr;
  const auto& [start, range] = *std::prev(after);
  return address - start < range.size ? &range : nullptr;
}

}  // namespace aqlprof
