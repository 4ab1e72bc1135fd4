// The page's timeline, in bounded memory: past a limit, neighbouring spans are drawn as one.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/json_writer.h"
#include "profiler/results/results.h"

namespace aqlprof::writers {

class Lanes {
 public:
  static constexpr size_t kMaxBars = 250000;

  void add(const results::Span& span);
  void write(JsonWriter& json);

  // How many spans a bar may stand for.
  uint64_t stride() const { return stride_; }

 private:
  struct Bar {
    uint64_t start;
    uint64_t end;
    uint64_t count;
    uint64_t longest;   // the time of its longest span
    size_t name_index;  // of that span

    void absorb(const Bar& other);
  };

  void append(std::vector<Bar>& lane, const Bar& bar);

  std::map<std::pair<size_t, results::Track>, std::vector<Bar>> lanes_;  // by device and track
  size_t bars_ = 0;
  uint64_t stride_ = 1;
};

}  // namespace aqlprof::writers
