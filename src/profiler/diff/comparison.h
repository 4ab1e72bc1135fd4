// What has changed between two results, kernel by kernel.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "profiler/diff/side.h"
#include "profiler/records/kernel_filter.h"

namespace aqlprof::diff {

enum class Verdict : uint8_t {
  kSame,
  kNoise,
  kChanged,
  kUnsure,        // it differs, and no launch was repeated to show the noise
  kIncomparable,  // a side has no value
};

// Of the mean for a dispatch.
struct Change {
  std::string name;
  std::string unit;
  Kind kind = Kind::kRequested;
  Figures before;
  Figures after;
  bool exact = false;  // chance has no part in it

  double difference() const;  // 0 if it is only one of rounding
  double percent() const;     // infinite from 0
  double noise() const { return exact ? 0 : noise_between(before, after); }
  Verdict verdict() const;

  // The same for the sums over all dispatches.
  Change of_totals() const;
};

struct KernelChanges {
  std::string name;
  std::string earlier_name;     // empty if it is the same
  std::string target;           // empty unless a side has several
  std::vector<Change> changes;  // the calls and the duration first

  std::string title() const;
};

struct Matching {
  records::KernelFilter filter;
  std::vector<std::pair<std::string, std::string>> renamed;  // whole names, or the functions' alone
};

struct Comparison {
  Source before;
  Source after;
  std::vector<KernelChanges> kernels;  // the longest total time first
  std::vector<KernelChanges> added;
  std::vector<KernelChanges> missing;
  std::vector<std::string> notices;
  std::vector<std::string> doubts;  // why a condition that does not hold proves nothing
};

// Throws std::runtime_error if `renamed` names no kernel, or several.
Comparison compare(const Side& before, const Side& after, const Matching& matching);

}  // namespace aqlprof::diff
