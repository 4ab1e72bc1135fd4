// Counts one pass from its start to its end, however long that takes.
#pragma once

#include <cstdint>
#include <exception>
#include <future>
#include <thread>
#include <vector>

#include "profiler/sampling/gpu_counters.h"
#include "profiler/sampling/wraps.h"

namespace aqlprof::sampling {

// It has the counters to itself. While they may wrap, a thread of its own reads them.
class Region {
 public:
  Region(GpuCounters& counters, const CounterGroup& group, Wraps wraps);
  ~Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  // Throws if a reading has failed.
  std::vector<uint64_t> end();

 private:
  void follow_wraps() noexcept;
  void stop_following();
  void read(bool then_stop);

  GpuCounters& counters_;
  Wraps wraps_;
  std::vector<uint64_t> counts_;
  std::exception_ptr failure_;
  std::promise<void> ending_;
  std::future<void> ended_ = ending_.get_future();
  std::thread follower_;
};

}  // namespace aqlprof::sampling
