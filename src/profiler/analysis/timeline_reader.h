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
  struct Dispatch {
    uint64_t start;
    uint64_t end;
    const std::string* range;  // or null. Equal names have one address.
    bool ran_alone;            // for its counters or its thread trace
    bool matched = true;       // otherwise its times may be those of another pass
  };

  TimelineReader();
  ~TimelineReader();

  void add(const results::Row& row);
  void add(const results::Process& process, const Dispatch& dispatch);
  void add(const results::Span& span);

  // rocprofv3's files do not say which copies were of pageable memory.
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
