// Finds the ROCTx range that a launch was made in, for files that have the ranges and the calls but not the
// tie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace aqlprof::results {

class PushedRanges {
 public:
  struct Range {
    uint32_t thread;
    uint64_t start;
    uint64_t end;
    const std::string* name;
  };

  explicit PushedRanges(std::vector<Range> ranges = {});

  bool empty() const { return ranges_.empty(); }

  // Of the thread's ranges that were open then, the last to start. Null if there was none.
  const std::string* innermost(uint32_t thread, uint64_t time) const;

 private:
  static constexpr size_t kNone = SIZE_MAX;

  size_t open_from(size_t index, uint32_t thread, uint64_t time) const;

  std::vector<Range> ranges_;  // by thread and start
  std::vector<size_t> outer_;  // for each, the nearest before it that lasts as long
};

}  // namespace aqlprof::results
