// From what a caller knows about an agent to its chip. Chips are built once, and never freed.
#pragma once

#include <optional>
#include <string>

#include "library/api/abi.h"
#include "library/api/driver.h"
#include "library/hw/chip.h"

namespace aqlprof::api {

struct AgentRecord {
  std::string target;
  hw::Topology topology;
  std::optional<PciAddress> pci;
  uint32_t clock_khz = 0;
  bool from_runtime = false;

  bool operator==(const AgentRecord&) const = default;
};

aqlprofile_agent_handle_t register_agent(const AgentRecord& record);

// These throw, with the reason, if the agent cannot be profiled.
const hw::Chip& chip_of(aqlprofile_agent_handle_t agent);
const hw::Chip& chip_of(hsa_agent_t agent);

}  // namespace aqlprof::api
