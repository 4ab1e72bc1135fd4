// Chooses the dispatches to profile, by the rules of rocprofv3 and of rocprof v1.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "profiler/records/kernel_name.h"

namespace aqlprof::records {

// Both ends are inside.
struct Range {
  uint64_t first = 1;
  uint64_t last = std::numeric_limits<uint64_t>::max();

  bool contains(uint64_t number) const { return first <= number && number <= last; }
};

// A dispatch must pass every test. One that is empty passes all.
struct KernelFilter {
  NameForm name_form = NameForm::kDemangled;  // of the name that the next three look at
  std::string include;                        // ECMAScript, unanchored
  std::string exclude;
  std::vector<std::string> substrings;  // rocprof v1's `kernel:`; any one will do
  std::vector<Range> launches;          // from 1, for each kernel on each GPU; any one will do
  Range dispatches;                     // from 1, over a whole process: v1's `range: 3:9` is {4, 9}

  bool tests_names() const { return !include.empty() || !exclude.empty() || !substrings.empty(); }

  bool accepts_launch(uint64_t launch, uint64_t dispatch_id) const {
    const auto holds_launch = [&](const Range& range) { return range.contains(launch); };
    return dispatches.contains(dispatch_id) &&
           (launches.empty() || std::ranges::any_of(launches, holds_launch));
  }
};

// For the command. The tool asks it through a NameServer.
class KernelMatcher {
 public:
  // Throws std::invalid_argument for an expression that cannot be used, so build one to check a filter.
  explicit KernelMatcher(KernelFilter filter);
  ~KernelMatcher();

  // `name` is as displayed, in the filter's form.
  bool accepts_name(const std::string& name) const;
  bool accepts_kernel(const std::string& symbol) const {
    return accepts_name(displayed_name(symbol, filter_.name_form));
  }

 private:
  struct Expressions;
  KernelFilter filter_;
  std::unique_ptr<Expressions> expressions_;
};

}  // namespace aqlprof::records
