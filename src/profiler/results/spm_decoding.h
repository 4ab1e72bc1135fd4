// Recorded samples of streamed counters -> values, through the library's decoder.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "profiler/records/records.h"

namespace aqlprof::results {

// What one event counted at one place during one interval.
struct SpmReading {
  size_t event;  // in the layout
  metrics::Coordinates place;
  uint64_t timestamp;             // of the interval's end, on the GPU's own clock
  std::optional<uint64_t> count;  // none if the counter was clamped at its largest
};

// In the order of time. Throws std::runtime_error if either record is damaged.
void decode_spm(const records::SpmLayout& layout, const records::SpmSamples& samples,
                const std::function<void(const SpmReading&)>& visit);

}  // namespace aqlprof::results
