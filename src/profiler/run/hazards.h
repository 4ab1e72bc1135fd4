// Conditions on a GPU that would spoil the results without any error.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "profiler/run/gpus.h"

namespace aqlprof::run {

// One warning, with the remedy, for all the RDNA GPUs whose power level gates the counters' clock.
std::optional<std::string> power_level_warning(const std::vector<Node>& gpus);

// Tells other aqlprof processes, for as long as it lives, that we profile these GPUs. It blocks nobody.
class GpuClaim {
 public:
  GpuClaim(const std::vector<Node>& gpus, const Machine& machine);

  // Names the GPUs that another had claimed already.
  std::optional<std::string> warning() const;

 private:
  std::vector<Descriptor> locks_;
  std::vector<uint32_t> shared_;
};

}  // namespace aqlprof::run
