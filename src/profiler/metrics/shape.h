// Which places a step's values have, and which of its operand's values each comes from.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

#include "profiler/metrics/quantity.h"

namespace aqlprof::metrics {

using Places = std::vector<Coordinates>;

// Arithmetic pairs values by position, or one value with all. Throws Unpaired for any other lengths.
const Places& paired_places(const Places& left, const Places& right);

class Unpaired : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Grouping {
  Places places;
  std::vector<std::vector<uint32_t>> members;  // for each place, positions in the operand
};

// For a reduction or a selection. Throws if a selection asks for a coordinate that does not exist.
Grouping regroup(const Step& step, const Places& operand);

}  // namespace aqlprof::metrics
