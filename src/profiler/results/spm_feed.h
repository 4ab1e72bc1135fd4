// The streamed counters of one process: each value for the sinks that keep them, and the sums for tracks.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "profiler/results/feed.h"
#include "profiler/results/join.h"

namespace aqlprof::results {

class SpmFeed {
 public:
  SpmFeed(const Replays& replays, Feed& feed) : replays_(replays), feed_(feed) {}

  // Appends a column for each streamed counter. `gpu` is a place among the run's GPUs.
  void add_columns(Device& device, uint32_t gpu);

  void add(const Row& row, const Joined& joined);

  // Says what is missing from the values.
  void add_notices(const Process& process) const;

 private:
  // What a layout's event counts.
  struct Source {
    std::string counter;  // without an instance
    size_t column;
  };

  // The counts of one interval, over the whole GPU.
  struct Interval {
    uint64_t end;                   // a timestamp
    std::map<size_t, double> sums;  // by column; undefined if a part was clamped
  };

  void add_pass(const Row& row, const Recording& recording, const std::vector<uint64_t>& offsets);
  void add_tracks(const Row& row, const std::vector<Interval>& intervals);

  const Replays& replays_;
  Feed& feed_;
  std::map<const records::SpmLayout*, std::vector<Source>> sources_;
  std::map<const Recording*, records::RecordReader> readers_;
  uint64_t clamped_values_ = 0;
  uint64_t with_loss_ = 0;  // this and the next count dispatches
  uint64_t without_samples_ = 0;
  std::string damage_;
};

}  // namespace aqlprof::results
