// Pairs the starts and ends of waves.
#pragma once

#include <cstdint>
#include <vector>

#include "profiler/decode/records.h"

namespace aqlprof::decode {

struct Place {
  std::uint32_t sa, cu, simd, slot;
};

class WaveTracker {
 public:
  WaveTracker(Listener& listener, Summary& summary) : listener_(listener), summary_(summary) {}

  bool is_running(const Place& place) const { return starts_[index_of(place)] != kIdle; }
  std::uint32_t running() const { return running_; }

  void start(const Place& place, std::uint64_t time);
  void end(const Place& place, std::uint64_t time);

  // Gives up on the waves that are running.
  void abandon(std::uint64_t time);

 private:
  static constexpr std::uint64_t kIdle = ~std::uint64_t{0};
  static constexpr std::size_t kCus = 32, kSimds = 4, kSlots = 32;  // all that a token can name

  static std::size_t index_of(const Place& place) {
    return (place.cu * kSimds + place.simd) * kSlots + place.slot;
  }

  Listener& listener_;
  Summary& summary_;
  std::vector<std::uint64_t> starts_ = std::vector(kCus * kSimds * kSlots, kIdle);
  std::uint32_t running_ = 0;
};

}  // namespace aqlprof::decode
