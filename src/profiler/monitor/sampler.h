// Samples GPUs in step, through the program aqlprof-sampler.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "base/helper_process.h"
#include "profiler/metrics/catalogue.h"
#include "profiler/monitor/display.h"
#include "profiler/monitor/protocol.h"
#include "profiler/run/gpus.h"

namespace aqlprof::monitor {

struct GpuRequest {
  run::Node node;
  metrics::Catalogue catalogue;
  std::vector<metrics::Quantity> quantities;  // some need a counter
};

class Sampler {
 public:
  using Clock = std::chrono::steady_clock;

  // Counting has begun when it returns, and is over after the destructor.
  Sampler(const std::vector<GpuRequest>& requests, const run::Machine& machine,
          const std::filesystem::path& library_dir);

  std::span<const WatchedGpu> gpus() const { return gpus_; }

  // By GPU: why the driver's lock is not held, or nothing.
  const std::vector<std::string>& lock_failures() const { return lock_failures_; }

  Clock::time_point start() const { return start_; }

  // Gives each pass its turn between these times, and renews the readings. `wait_until` returns false to end
  // the interval at once, and this then does too.
  bool sample(Clock::time_point from, Clock::time_point to,
              const std::function<bool(Clock::time_point)>& wait_until);

 private:
  std::vector<uint64_t> order(size_t gpu, Order::Step step, size_t group = 0) const;
  void start_pass(size_t gpu, size_t pass);
  double read(size_t gpu, Order::Step step);
  double now() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  HelperProcess process_;
  Channel channel_{process_.socket()};
  std::vector<Watch> watches_;
  std::vector<WatchedGpu> gpus_;
  std::vector<std::string> lock_failures_;
  Clock::time_point start_;
  bool told_of_reset_ = false;
};

std::filesystem::path sampler_program(const std::filesystem::path& library_dir);

}  // namespace aqlprof::monitor
