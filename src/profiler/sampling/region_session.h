// What stands behind aqlprof/session.h.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "profiler/sampling/gpu_counters.h"
#include "profiler/sampling/hip_device.h"
#include "profiler/sampling/pass_values.h"
#include "profiler/sampling/region.h"

namespace aqlprof::sampling {

// Safe from many threads. A misuse throws std::invalid_argument or std::runtime_error, and changes nothing.
class RegionSession {
 public:
  RegionSession(hsa_agent_t agent, const metrics::Topology& topology, const std::vector<std::string>& names,
                std::optional<HipDevice> hip, const std::filesystem::path& library_dir);
  ~RegionSession();

  void add_queue(hsa_queue_t* queue);
  const char* notice() const;
  size_t pass_count() const { return done_.size(); }

  void begin(size_t pass);
  void end();

  struct Result {
    double total;
    std::vector<double> values;
  };
  Result result(const std::string& name) const;
  const std::vector<metrics::Coordinates>& places(const std::string& name) const {
    return evaluator_->places(index_of(name));
  }

 private:
  struct SharedGpu;

  size_t index_of(const std::string& name) const;

  const std::vector<std::string> names_;
  const std::optional<HipDevice> hip_;
  const std::shared_ptr<SharedGpu> gpu_;  // its mutex guards all below
  std::vector<std::unique_ptr<CounterGroup>> groups_;
  std::vector<Wraps> wraps_;  // by pass
  std::unique_ptr<Region> region_;
  std::optional<PassValues> values_;
  const metrics::Evaluator* evaluator_ = nullptr;
  std::vector<bool> done_;  // by pass
  size_t pass_ = 0;
  std::string notice_;
  std::string notice_without_queues_;
  bool has_queues_ = false;
};

}  // namespace aqlprof::sampling
