// Where a value comes from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace aqlprof::results {

// From best to worst, so that a metric's is the greatest of its counters'. All but the first are simulated.
enum class Origin : uint8_t {
  kMeasured,
  kCounted,      // from the executed instructions
  kEstimated,    // by a model of the caches or of time
  kNotModelled,  // it reads 0
  kPattern,      // made up, as no kernel was executed
  kSimulated,    // the run does not say how
};

inline constexpr std::string_view kOriginNames[] = {"measured",     "counted", "estimated",
                                                    "not modelled", "pattern", "simulated"};

inline std::string_view name_of(Origin origin) { return kOriginNames[static_cast<size_t>(origin)]; }

inline Origin origin_named(std::string_view name) {
  const auto* last = std::end(kOriginNames) - 1;
  return static_cast<Origin>(std::find(kOriginNames, last, name) - kOriginNames);
}

}  // namespace aqlprof::results
