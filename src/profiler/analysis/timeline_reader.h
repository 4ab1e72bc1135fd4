// Measures each process's timeline: how long the GPUs worked, and what the host did meanwhile.
#pragma once

#include <memory>
#include <vector>

#include "profiler/analysis/workload.h"
#include "profiler/results/results.h"

namespace aqlprof::analysis {

// Keeps two times for each dispatch, copy and wait of the process that it is reading.
class TimelineReader {
 public:
  TimelineReader();
  ~TimelineReader();

  void add(const results::Row& row);
  void add(const results::Span& span);

  // A database does not say which copies were of pageable memory.
  std::vector<MeasuredTimeline> finish(bool knows_pageable);

  // Has the name of every value, and knows none.
  static MeasuredTimeline unknown();

 private:
  class Tally;

  Tally& tally_of(const results::Process& process);

  const results::Process* process_ = nullptr;
  std::unique_ptr<Tally> tally_;
  std::vector<MeasuredTimeline> timelines_;
};

}  // namespace aqlprof::analysis
