// aqlprofile_*: the version, and agents.
#include <bit>
#include <string_view>

#include "library/api/agents.h"
#include "library/api/errors.h"
#include "library/hw/message.h"

namespace aqlprof::api {
namespace {

template <class Info>
AgentRecord record_of(const void* record) {
  const Info& info = *static_cast<const Info*>(record);
  AgentRecord agent{required(info.agent_gfxip, "the agent's name"),
                    {info.xcc_num, info.se_num, info.shader_arrays_per_se, info.cu_num}};
  if constexpr (requires { info.location_id; }) {
    // No GPU is at address 0, which callers give when they know none.
    if (info.domain != 0 || info.location_id != 0) agent.pci = {info.domain, info.location_id};
  }
  if constexpr (requires { info.cu_bitmap; })
    agent.topology.active_cus = std::bit_cast<hw::CuBitmap>(info.cu_bitmap);
  return agent;
}

AgentRecord record_of(const void* record, uint32_t version) {
  switch (version) {
    case AQLPROFILE_AGENT_VERSION_V0:
      return record_of<aqlprofile_agent_info_t>(record);
    case AQLPROFILE_AGENT_VERSION_V1:
      return record_of<aqlprofile_agent_info_v1_t>(record);
    case AQLPROFILE_AGENT_VERSION_V2:
      return record_of<aqlprofile_agent_info_v2_t>(record);
    default:
      throw std::invalid_argument(text("agent record version ", version, " is unknown; 1 to 3 are known"));
  }
}

}  // namespace

extern "C" {

hsa_status_t aqlprofile_get_version(aqlprofile_version_t* version) {
  return guard([&] {
    *required(version, "the version") = {AQLPROFILE_VERSION_MAJOR, AQLPROFILE_VERSION_MINOR,
                                         AQLPROFILE_VERSION_PATCH};
  });
}

hsa_status_t aqlprofile_register_agent_info(aqlprofile_agent_handle_t* agent, const void* record,
                                            aqlprofile_agent_version_t version) {
  return guard([&] {
    required(agent, "the place for the agent's handle");
    *agent = register_agent(record_of(required(record, "the agent's record"), number(version)));
  });
}

hsa_status_t aqlprofile_register_agent(aqlprofile_agent_handle_t* agent,
                                       const aqlprofile_agent_info_t* record) {
  return aqlprofile_register_agent_info(agent, record, AQLPROFILE_AGENT_VERSION_V0);
}

}  // extern "C"
}  // namespace aqlprof::api
