// Where the wall time went, and why each kernel takes the time that it does. A kernel's figures are for its
// mean dispatch. All are NaN where unknown.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace aqlprof::analysis {

struct Figure {
  std::string name;
  std::string title;
  std::string unit;  // such as bytes, ns, percent or GB/s; may be empty
  double value = 0;
};

// Holds only the figures that have a value.
struct Panel {
  std::string name;
  std::string title;
  std::vector<Figure> figures;
};

// One level of the memory system, from the LDS out to the device's memory.
struct Level {
  std::string name;  // lds, l1, l2 or memory
  std::string title;
  double bytes = 0;
  double hit_rate = 0;  // percent
  double rate = 0;      // GB/s
  double peak = 0;      // GB/s
};

// Against a level, the kernel is at (work / level.bytes, rate), under a slope of level.peak.
struct Roofline {
  std::string unit;  // of the work: FLOP, or op where FLOPs are not counted; empty if there is no roofline
  double work = 0;
  double rate = 0;               // in 10^9 units a second, as are the next two
  double peak = 0;               // for this kernel's mix of work
  std::vector<Figure> ceilings;  // for each kind of work alone
};

struct Finding {
  std::string name;
  std::string title;
  double cost = 0;  // an estimate: the percentage of the kernel's time, or the wall time, that is at stake
  std::string seen;
  std::string why;
  std::string advice;
};

struct KernelAnalysis {
  std::string name;
  std::string gpu;  // one of Analysis::gpus
  uint64_t dispatches = 0;
  double time = 0;    // nanoseconds, over all dispatches
  double share = 0;   // percent of all kernels' time
  std::string bound;  // memory, compute, latency, launch or unknown
  std::string evidence;
  double bytes_read = 0;  // from the device's memory
  double bytes_written = 0;
  std::string occupancy_limiter;  // as results::Occupancy has it; empty if unknown
  std::vector<Level> levels;
  Roofline roofline;
  std::vector<Panel> panels;
  std::vector<Finding> findings;       // most costly first
  std::vector<std::string> unchecked;  // titles of the findings whose counters were not collected
  std::vector<std::string> missing;    // counters that would add to this analysis
  std::string command;                 // that collects the most needed of them; empty if none is missing
};

struct GpuSummary {
  std::string name;  // such as "MI300X (gfx942)"
  std::string target;
  std::vector<Figure> peaks;
  std::vector<std::string> uncheckable;  // titles of the findings for which this GPU has no counters
};

struct TimeSpent {
  std::string name;
  uint64_t count = 0;
  double time = 0;  // nanoseconds, over all of them

  void add(double duration) {
    ++count;
    time += duration;
  }
};

// Of one process.
struct WallTime {
  std::string process;            // empty if there is only one
  double time = 0;                // nanoseconds, from its first record to its last; unknown without a trace
  std::vector<Figure> parts;      // of that time; they overlap
  std::vector<Figure> figures;    // all that have a value
  std::vector<TimeSpent> calls;   // by function, longest first
  std::vector<TimeSpent> ranges;  // the dispatches that each launched, longest first
  std::vector<Finding> findings;
  std::vector<std::string> unchecked;
  std::vector<std::string> caveats;
};

struct Analysis {
  std::string origin;  // of the numbers: measured, simulated (by executing the kernels) or pattern
  std::vector<GpuSummary> gpus;
  std::vector<KernelAnalysis> kernels;  // by time, longest first
  std::vector<std::string> notices;
  std::string grouped_by;  // what each of `kernels` stands for: kernel, range or both
  std::vector<WallTime> wall_times;
  std::string trace_command;  // that collects what they lack; empty if that is nothing
};

}  // namespace aqlprof::analysis
