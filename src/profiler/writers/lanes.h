// The page's timeline, in bounded memory: past a limit, neighbouring spans are drawn as one.
#pragma once

#include <cstdint>
#include <deque>
#include <map>

#include "base/json_writer.h"
#include "profiler/results/span.h"

namespace aqlprof::writers {

class Lanes {
 public:
  static constexpr size_t kMaxBars = 1 << 20;

  explicit Lanes(size_t max_bars = kMaxBars) : max_bars_(max_bars) {}

  // Each bar keeps the number of its span: how many were added before it.
  void add(const results::Span& span);
  void write(JsonWriter& json);

  // How many spans a bar may stand for.
  uint64_t stride() const { return stride_; }

 private:
  struct Bar {
    uint64_t start;
    uint64_t end;
    uint64_t record;
    uint64_t longest;     // the time of its longest span
    uint32_t name_index;  // of that span
    uint32_t count;

    void absorb(const Bar& other);
  };

  void append(std::deque<Bar>& lane, const Bar& bar);

  size_t max_bars_;
  std::map<results::Track, std::deque<Bar>> lanes_;
  size_t bars_ = 0;
  uint64_t records_ = 0;
  uint64_t stride_ = 1;
};

}  // namespace aqlprof::writers
