// What was measured of each kernel, whichever tool measured it. Its size does not grow with the dispatches.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "profiler/analysis/analysis.h"
#include "profiler/metrics/catalogue.h"
#include "profiler/metrics/evaluator.h"

namespace aqlprof::analysis {

struct Mean {
  double sum = 0;
  uint64_t count = 0;

  void add(double value) {
    if (metrics::is_undefined(value)) return;
    sum += value;
    ++count;
  }
  double value() const { return count == 0 ? metrics::kUndefined : sum / static_cast<double>(count); }
};

struct Launch {
  metrics::DispatchValues values;
  double workgroups = 0;
  bool wgp_mode = false;
};

struct Launches {
  uint64_t count = 0;
  Mean duration, grid_size, workgroups;
  Launch longest{};  // stands for all, where their resources differ

  void add(const Launch& launch);
};

struct MeasuredKernel {
  std::string name;
  size_t gpu = 0;
  uint64_t dispatches = 0;
  Launches all, counted;     // a filter may leave some dispatches without counters
  std::vector<Mean> values;  // by the GPU's slots; may be shorter

  void add_launch(const Launch& launch, bool is_counted);
  // Those that the values are of.
  const Launches& launches() const { return counted.count > 0 ? counted : all; }
  Mean& value(size_t slot) {
    return slot < values.size() ? values[slot] : (values.resize(slot + 1), values.back());
  }
};

struct GpuDescription {
  std::string product;  // may be empty
  metrics::Topology topology;
  double bandwidth = metrics::kUndefined;  // GB/s, if the files say
  size_t run = 0;                          // separate runs are kept apart
};

// GPUs of one kind count as one.
struct MeasuredGpu {
  GpuDescription description;
  metrics::Catalogue catalogue;
  std::map<std::string, size_t> slots;  // by Measurement::key
  std::string run_name;                 // if there are several

  size_t slot(const std::string& key) { return slots.try_emplace(key, slots.size()).first->second; }
};

// Of one process.
struct MeasuredTimeline {
  std::string process;
  std::map<std::string, double> values;  // by the names that rules have for them
  std::vector<TimeSpent> calls, ranges;
  std::vector<std::string> caveats;
  bool is_fully_traced = false;
};

// Which dispatches count as one kernel: those of one name, of one ROCTx range, or of one name in one range.
enum class Grouping : uint8_t { kKernel, kRange, kBoth };
inline constexpr std::array<const char*, 3> kGroupings = {"kernel", "range", "both"};

enum class Origin : uint8_t { kMeasured, kSimulated, kPattern };

class Workload {
 public:
  // Throws if the GPU is not supported.
  size_t add_gpu(const GpuDescription& description);
  MeasuredKernel& kernel(size_t gpu, const std::string& name);
  // The one that a dispatch of this kernel counts towards, under `grouping`. `range` may be null.
  MeasuredKernel& group(size_t gpu, const std::string* range, const std::string& name);

  Origin origin = Origin::kMeasured;
  std::string command;  // as typed in a shell; empty if unknown
  std::deque<MeasuredGpu> gpus;
  std::deque<MeasuredKernel> kernels;
  std::vector<std::string> notices;
  Grouping grouping = Grouping::kKernel;
  std::vector<MeasuredTimeline> timelines;

 private:
  std::vector<std::unordered_map<std::string, size_t>> by_name_;  // for each GPU
};

}  // namespace aqlprof::analysis
