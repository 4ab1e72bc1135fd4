// What the user asked `aqlprof run` for, checked as far as that is possible without knowing the GPUs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profiler/records/job.h"
#include "profiler/results/run.h"
#include "profiler/run/options.h"
#include "profiler/writers/output.h"

namespace aqlprof::run {

struct CounterRequest {
  std::string name;
  std::optional<uint32_t> gpu;  // NAME:device=N
  std::string origin;
  size_t job = 0;  // or `pmc` line, among those that are planned together
  bool is_set = false;
};

struct TraceRequest {
  struct Counter {
    std::string name;
    uint32_t simd_mask = 0xF;
  };

  std::optional<uint32_t> target_cu;
  uint32_t engine_mask = 1;
  std::optional<uint32_t> simd_select;
  uint64_t buffer_bytes = uint64_t{256} << 20;
  std::vector<uint32_t> gpus;  // empty: all
  bool serialise_all = false;
  uint32_t consecutive_kernels = 0;
  std::vector<Counter> counters;
  uint32_t counter_period = 0;
  bool counts_on_target_only = false;
};

struct SpmRequest {
  std::vector<CounterRequest> counters;
  uint32_t interval = 8192;  // in cycles
  bool of_reference_clock = false;
};

// What to collect from one choice of dispatches: counters, groups that take turns, a trace, a stream, or only
// times.
struct Collection {
  records::KernelFilter filter;
  std::vector<uint32_t> gpus;  // empty: all
  std::string choice;          // the two above in the user's words; equal where they are equal
  std::vector<CounterRequest> counters;
  std::vector<std::vector<CounterRequest>> groups;
  uint64_t group_interval = 1;
  std::optional<TraceRequest> trace;
  std::optional<SpmRequest> spm;
};

// All that goes into one set of output files.
struct Request {
  std::string directory;  // these two still have their placeholders
  std::string name;
  writers::Outputs outputs;  // the prefix of each of its job folders is only that folder's name
  results::NameForm name_form{};
  results::AgentIndex agent_index{};
  std::vector<std::string> definition_files;
  std::vector<std::string> rule_files;
  std::vector<std::string> preload;
  std::vector<Collection> collections;
  records::HostJob host;
  bool kokkos = false;
  uint64_t least_bytes = 0;  // of records, for any file to be written
  bool writes_config = false;
  std::vector<Options> jobs;  // each with the flags and the environment's defaults
};

struct Requests {
  std::vector<Request> requests;
  std::vector<std::string> notices;  // of options that have no effect
  bool list_counters = false;
  bool echo = false;                  // print the command, and do not run it
  std::vector<records::Range> ranks;  // to profile; empty: all
  std::string rank_variable;
  std::string size_variable;
};

// The flags apply to every job. Jobs that name the same output share a request, and the counters of those
// with the same filters are pooled, for the planner to split. Throws std::invalid_argument.
Requests make_requests(const Options& flags, const std::vector<Options>& jobs,
                       const std::vector<std::string>& job_folders = {});

}  // namespace aqlprof::run
