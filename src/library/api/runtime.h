// Questions to the HSA runtime that the application has loaded.
#pragma once

#include "library/api/agents.h"

namespace aqlprof::api {

// Throws if there is no runtime, or if the agent is not one of its GPUs.
AgentRecord describe(hsa_agent_t agent);

}  // namespace aqlprof::api
