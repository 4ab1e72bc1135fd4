// What the page shows of one thread-trace file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/decode/records.h"

namespace aqlprof::results {

struct TraceDigest {
  decode::Summary summary;
  uint64_t step = 1;              // cycles
  std::vector<double> occupancy;  // the mean of the waves in flight in each step, from the first wave on
  std::string first_notice;
};

// Throws std::exception if the file is missing, or is no trace that the decoder knows.
TraceDigest digest_trace(const std::filesystem::path& file, std::string_view target);

}  // namespace aqlprof::results
