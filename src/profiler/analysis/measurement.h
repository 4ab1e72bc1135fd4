// One key for each thing that can be measured, however a tool or a rule spells its name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "profiler/metrics/catalogue.h"

namespace aqlprof::analysis {

struct Measurement {
  std::string name;  // as `run --pmc` takes it
  std::string key;   // TCC:17 for a counter's sum, TCC:17_max for its busiest place, or else a metric's name
  const metrics::Block* block = nullptr;  // of a counter's sum
};

inline constexpr std::string_view kBusiestPlace = "_max";

// Empty if the GPU has nothing of this name.
std::optional<Measurement> identify(const metrics::Catalogue& catalogue, std::string_view name);

}  // namespace aqlprof::analysis
