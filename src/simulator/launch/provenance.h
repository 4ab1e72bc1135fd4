// Where a simulated counter's value comes from.
#pragma once

#include <cstdint>
#include <string_view>

namespace aqlprof::sim {

// From best to worst, so that a metric's is the greatest of its counters'.
enum class Provenance {
  kCounted,      // from the executed instructions
  kEstimated,    // by a model of the caches or of time
  kNotModelled,  // it reads 0
  kPattern,      // made up, as no kernel was executed
};

// For a target such as "gfx90a" and a block such as "SQ". Those that are unknown are not modelled.
Provenance provenance_of(std::string_view target, std::string_view block, uint32_t event, bool executed);

std::string_view name_of(Provenance provenance);

}  // namespace aqlprof::sim
