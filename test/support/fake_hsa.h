// An HSA runtime that only describes agents, for tests that need no queues. Link aqlprof_fake_hsa.
#pragma once

#include <hsa/hsa.h>

#include <cstdint>
#include <string>

namespace aqlprof::test {

struct FakeAgent {
  std::string name;
  uint32_t xccs = 1, engines = 0, arrays_per_engine = 0, compute_units = 0;
  hsa_device_type_t device = HSA_DEVICE_TYPE_GPU;
};

// The agent lasts for the life of the process. Its PCI address has no device.
hsa_agent_t add_fake_agent(const FakeAgent& agent);

}  // namespace aqlprof::test
