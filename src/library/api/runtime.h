// Calls to the HSA runtime that the application has loaded.
#pragma once

#include "library/api/agents.h"
#include "library/stream/drain.h"

namespace aqlprof::api {

// Throws if there is no runtime, or if the agent is not one of its GPUs.
AgentRecord describe(hsa_agent_t agent);

// Throws, with what is needed, if the runtime cannot stream counters.
stream::Driver stream_driver(hsa_agent_t agent);

}  // namespace aqlprof::api
