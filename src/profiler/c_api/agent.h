// What a GPU that the program holds an HSA handle for looks like.
#pragma once

#include "aqlprof/metrics.h"
#include "profiler/metrics/counter_blocks.h"

namespace aqlprof::capi {

// Throws std::invalid_argument if no runtime is loaded, or if the agent is not one of its GPUs.
metrics::Topology topology_of_agent(hsa_agent_t agent);

}  // namespace aqlprof::capi
