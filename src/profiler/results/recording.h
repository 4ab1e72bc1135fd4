// Finds which record files belong together: those of one process in each pass.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "profiler/results/results.h"

namespace aqlprof::results {

// From a process's first dispatch on a GPU to its last.
struct BusyTime {
  uint64_t start = UINT64_MAX;
  uint64_t end = 0;
  bool measured = false;  // by counters or a trace
};

// All that a record file holds, except its dispatches and spans.
struct Recording {
  std::filesystem::path path;
  size_t pass = 0;
  records::Process process;
  std::map<uint32_t, uint32_t> gpus;  // the place of each node among its run's GPUs
  std::map<uint32_t, records::Layout> layouts;
  std::map<uint32_t, records::Kernel> kernels;
  std::map<uint32_t, records::SpmLayout> spm_layouts;
  std::map<uint64_t, std::vector<uint64_t>> spm_offsets;  // of each dispatch's samples
  std::map<uint64_t, std::vector<ThreadTrace>> traces;    // by dispatch
  std::map<uint32_t, BusyTime> busy;                      // by node
  uint64_t dispatches = 0;  // a file that is still being written may have more by now
  uint64_t spans = 0;       // with copies and allocations
  uint64_t last_id = 0;
  uint64_t first_start = UINT64_MAX;
  uint64_t fingerprint = 0;  // of the launches, whatever their order
  uint64_t sequence = 0;     // of the launches in their order, with their numbers and sizes
};

// One process, in each pass where it launched or traced anything.
using Replays = std::vector<Recording>;

struct RecordedRun {
  Run run;
  std::filesystem::path folder;  // the first of its records folders
  size_t job = 0;                // in Results::jobs
  std::vector<size_t> passes;    // that left records
  std::vector<Replays> processes;
};

// Reads every file once, so that any damage is found before output is written. A damaged file is left out,
// with a notice; only if no other is left does it throw.
std::vector<RecordedRun> survey(const std::vector<std::filesystem::path>& records, Results& results);

}  // namespace aqlprof::results
