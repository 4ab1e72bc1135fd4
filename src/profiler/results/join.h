// Brings together the records of one dispatch in each pass, by GPU, kernel and launch number.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "profiler/results/recording.h"

namespace aqlprof::results {

struct Joined {
  std::span<const records::Dispatch* const> dispatches;  // one for each recording; null where it has none
  size_t first = 0;                                      // the first that is not null
  std::string difference;  // such as "of pass 1 has no match in pass 2"; empty if all `passes` agree
};

// In the order of the first recording; then those that it lacks. Dispatches of one launch number but of
// different sizes are kept apart, since their values do not belong together.
void join_passes(const Replays& replays, std::span<const size_t> passes,
                 const std::function<void(const Joined&)>& receive);

}  // namespace aqlprof::results
