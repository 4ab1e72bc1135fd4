// Timeline viewers drop slices that overlap in one row without nesting, so a track may need several rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "profiler/results/span.h"

namespace aqlprof::writers {

class TrackRows {
 public:
  struct Choice {
    uint64_t number;  // from 1, over all tracks
    bool is_new;
  };

  Choice place(const results::Span& span) {
    const results::Track track = span.track();
    std::vector<Line>& rows = rows_[track];
    auto row = std::ranges::find_if(
        rows, [&](const Line& each) { return track.nests() || each.busy_until <= span.start; });
    if (row == rows.end() && rows.size() == kMostRows) --row;
    const bool is_new = row == rows.end();
    if (is_new) row = rows.insert(row, {++last_number_, 0});
    row->busy_until = span.end();
    return {row->number, is_new};
  }

 private:
  struct Line {
    uint64_t number;
    uint64_t busy_until;
  };

  static constexpr size_t kMostRows = 64;

  std::map<results::Track, std::vector<Line>> rows_;
  uint64_t last_number_ = 0;
};

}  // namespace aqlprof::writers
