// Turns the running counts of one GPU into the values of intervals. Times are in seconds.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "profiler/sampling/pass_values.h"
#include "profiler/sampling/wraps.h"

namespace aqlprof::monitor {

struct Value {
  double amount = 0;      // in the time that it covers; NaN if undefined, or if that time is none
  double per_second = 0;  // NaN unless the quantity adds up over time
  double covered = 0;     // the time in which it was counted
  double coverage = 0;    // and its share of the interval
};

struct Reading {
  double end = 0;
  double length = 0;
  std::vector<Value> values;  // like the quantities
};

class Watch {
 public:
  Watch(const metrics::CounterBlocks& gpu, std::vector<metrics::Quantity> quantities,
        const metrics::Plan& plan, const std::vector<std::vector<metrics::Sample>>& layouts);

  const std::vector<metrics::Quantity>& quantities() const { return values_.quantities(); }
  size_t pass_count() const { return values_.pass_count(); }

  // True of a count, or of bytes; not of a ratio.
  bool adds_up(size_t quantity) const { return adds_up_[quantity]; }

  bool wraps_soon() const { return wraps_[pass_].come_soon(); }

  // The first interval begins with the first pass.
  void started(size_t pass, double time);

  // Takes the counts since the pass was started. False if something else has reset them; the time since the
  // last counts is then not covered.
  bool counted(std::span<const uint64_t> counts, double time);

  Reading end_interval(double time);
  Reading all_intervals();

 private:
  struct Stretch {
    double start = -1;
    std::vector<std::vector<uint64_t>> counts;  // by pass
    std::vector<double> covered;
  };

  Reading reading_of(const Stretch& stretch, double end);
  void find_what_adds_up();

  sampling::PassValues values_;
  std::vector<bool> adds_up_;
  std::vector<sampling::Wraps> wraps_;  // by pass
  Stretch interval_;
  Stretch whole_;
  size_t pass_ = 0;
  double last_time_ = 0;
};

}  // namespace aqlprof::monitor
