// Reads rocprofv3's CSV files of one process's calls, ranges, copies and allocations.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "profiler/analysis/timeline_reader.h"
#include "profiler/results/pushed_ranges.h"

namespace aqlprof::analysis {

class CallTables {
 public:
  struct Kind {
    std::string_view ending;  // of the file's name
    results::SpanKind span;
  };
  static constexpr std::array<Kind, 5> kKinds = {{
      {"hip_api_trace.csv", results::SpanKind::kHipRuntime},
      {"hsa_api_trace.csv", results::SpanKind::kHsaCore},
      {"marker_api_trace.csv", results::SpanKind::kThreadRange},
      {"memory_copy_trace.csv", results::SpanKind::kCopy},
      {"memory_allocation_trace.csv", results::SpanKind::kAllocation},
  }};

  // Throws std::runtime_error with file and line.
  CallTables(const std::map<results::SpanKind, std::filesystem::path>& files,
             std::vector<std::string>& notices);
  CallTables(const CallTables&) = delete;
  CallTables& operator=(const CallTables&) = delete;

  // The innermost range round a call, or null.
  const std::string* range_of(uint32_t thread, uint64_t correlation) const;

  // Two tables may both have a dispatch, under the same `id`.
  void add_dispatch(uint64_t id, const TimelineReader::Dispatch& dispatch);

  // Once all dispatches are there.
  MeasuredTimeline finish(std::string label, bool simulated);

 private:
  using Names = std::map<std::string, size_t, std::less<>>;  // each with its index

  struct Call {
    results::SpanKind kind;
    uint32_t thread;
    uint64_t correlation;
    uint64_t start;
    uint64_t end;
    const Names::value_type* name;
  };

  void read(results::SpanKind kind, const std::filesystem::path& file, std::vector<std::string>& notices);

  results::Run run_;
  results::Process process_{.run = &run_};
  Names names_;
  std::vector<Call> calls_;  // by thread and correlation
  results::PushedRanges ranges_;
  std::unordered_set<uint64_t> dispatches_;
  TimelineReader timeline_;
};

}  // namespace aqlprof::analysis
