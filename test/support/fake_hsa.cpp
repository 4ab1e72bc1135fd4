#include "support/fake_hsa.h"

#include <cstring>
#include <mutex>
#include <vector>

namespace aqlprof::test {
namespace {

std::mutex fake_lock;
auto& fake_agents = *new std::vector<FakeAgent>;

}  // namespace

hsa_agent_t add_fake_agent(const FakeAgent& agent) {
  const std::lock_guard hold(fake_lock);
  fake_agents.push_back(agent);
  return {fake_agents.size()};
}

}  // namespace aqlprof::test

// The attribute is taken as a number, since AMD's own are outside the enum.
[[gnu::visibility("default")]] hsa_status_t fake_agent_get_info(hsa_agent_t handle, uint32_t attribute,
                                                                void* answer) __asm__("hsa_agent_get_info");

hsa_status_t fake_agent_get_info(hsa_agent_t handle, uint32_t attribute, void* answer) {
  using aqlprof::test::fake_agents;
  const std::lock_guard hold(aqlprof::test::fake_lock);
  if (handle.handle == 0 || handle.handle > fake_agents.size()) return HSA_STATUS_ERROR_INVALID_AGENT;
  const auto& agent = fake_agents[handle.handle - 1];
  const auto give = [&](auto value) {
    std::memcpy(answer, &value, sizeof value);
    return HSA_STATUS_SUCCESS;
  };
  // clang-format off
  switch (attribute) {
    case HSA_AGENT_INFO_NAME:   std::strncpy(static_cast<char*>(answer), agent.name.c_str(), 63);
                                return HSA_STATUS_SUCCESS;
    case HSA_AGENT_INFO_DEVICE: return give(agent.device);
    case 0xA002:                return give(agent.compute_units);
    case 0xA006:                return give(0xFFF8);  // PCI location
    case 0xA00C:                return give(agent.engines);
    case 0xA00D:                return give(agent.arrays_per_engine);
    case 0xA00F:                return give(0xFFFF);  // PCI domain
    case 0xA016:                return give(uint64_t{100'000'000});  // timestamp frequency
    case 0xA111:                return give(agent.xccs);
    default:                    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  // clang-format on
}
