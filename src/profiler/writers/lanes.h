// The page's timeline, in bounded memory: past a limit, neighbouring dispatches are drawn as one.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/json_writer.h"
#include "profiler/results/results.h"

namespace aqlprof::writers {

class Lanes {
 public:
  static constexpr size_t kMaxSpans = 250000;

  void add(const results::Row& row);
  void write(JsonWriter& json);

  // How many dispatches a span may stand for.
  uint64_t stride() const { return stride_; }

 private:
  struct Span {
    uint64_t start;
    uint64_t end;
    uint64_t count;
    uint64_t longest;  // the time of its longest dispatch
    size_t kernel;     // of that dispatch

    void absorb(const Span& other);
  };

  void append(std::vector<Span>& lane, const Span& span);

  std::map<std::pair<size_t, uint32_t>, std::vector<Span>> lanes_;  // by device and queue
  size_t spans_ = 0;
  uint64_t stride_ = 1;
};

}  // namespace aqlprof::writers
