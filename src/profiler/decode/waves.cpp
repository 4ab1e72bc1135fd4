#include "profiler/decode/waves.h"

#include <algorithm>
#include <utility>

namespace aqlprof::decode {

void WaveTracker::start(const Place& place, std::uint64_t time) {
  if (std::exchange(starts_[index_of(place)], time) != kIdle) {
    ++summary_.waves_without_end;
    return;
  }
  summary_.peak_waves = std::max<std::uint64_t>(summary_.peak_waves, ++running_);
  listener_.occupancy(time, running_);
}

void WaveTracker::end(const Place& place, std::uint64_t time) {
  const std::uint64_t start = std::exchange(starts_[index_of(place)], kIdle);
  if (start == kIdle) {
    ++summary_.waves_without_start;
    return;
  }
  const std::uint64_t lifetime = time - start;
  const bool is_first = summary_.waves++ == 0;
  summary_.first_start = is_first ? start : std::min(summary_.first_start, start);
  summary_.shortest_wave = is_first ? lifetime : std::min(summary_.shortest_wave, lifetime);
  summary_.longest_wave = std::max(summary_.longest_wave, lifetime);
  summary_.last_end = time;
  summary_.wave_cycles += lifetime;
  listener_.wave({place.sa, place.cu, place.simd, place.slot, start, time});
  listener_.occupancy(time, --running_);
}

void WaveTracker::abandon(std::uint64_t time) {
  if (running_ == 0) return;
  summary_.waves_without_end += std::exchange(running_, 0);
  std::ranges::fill(starts_, kIdle);
  listener_.occupancy(time, 0);
}

}  // namespace aqlprof::decode
