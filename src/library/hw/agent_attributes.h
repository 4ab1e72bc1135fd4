// AMD's attributes of an HSA agent, by number, since older headers lack some.
#pragma once

#include <cstdint>

namespace aqlprof::hw {

enum AgentAttribute : uint32_t {
  kAgentCus = 0xA002,
  kAgentPciLocation = 0xA006,
  kAgentEngines = 0xA00C,
  kAgentArraysPerEngine = 0xA00D,
  kAgentPciDomain = 0xA00F,
  kAgentTimestampFrequency = 0xA016,
  kAgentXccs = 0xA111,
};

}  // namespace aqlprof::hw
