// The samples of one XCC that the host has not taken yet. They are made as they are taken.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "simulator/gpu/stream_lanes.h"

namespace aqlprof::sim::gpu {

// The samples of one dispatch, over which each of its counts is spread evenly.
struct Burst {
  struct Count {
    uint32_t word;  // its position in a sample
    Lane::Part part;
    uint64_t total;
  };

  std::vector<Count> counts;
  std::vector<uint32_t> timestamp_words;
  uint32_t sample_words = 0;
  uint64_t samples = 0;
  uint64_t start_tick = 0;
  double ticks_per_sample = 0;
};

class StreamRing {
 public:
  static constexpr uint64_t kBytes = 4 << 20;

  struct Taken {
    uint32_t bytes;
    bool lost_data;
  };

  // What does not fit waits outside the ring, as if the dispatch were still running. The host has `chances`
  // to take samples before the rest is lost.
  void add(Burst burst, uint64_t chances);
  Taken take(std::span<std::byte> buffer);
  // Loses what is waiting outside.
  void overflow();

  uint64_t bytes() const { return bytes_; }
  bool is_overfull() const { return bytes_ > kBytes; }

 private:
  struct Waiting {
    Burst burst;
    uint64_t next, end;  // in bytes of the burst
  };

  std::deque<Waiting> waiting_;
  uint64_t bytes_ = 0;
  uint64_t chances_ = 0;
  bool lost_data_ = false;
};

}  // namespace aqlprof::sim::gpu
