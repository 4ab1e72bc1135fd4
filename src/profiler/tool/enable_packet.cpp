#include "profiler/tool/enable_packet.h"

#include "profiler/tool/library_status.h"

namespace aqlprof::tool {

EnablePacket::EnablePacket(hsa_agent_t agent, GpuMemory& memory) : commands_(nullptr, {&memory}) {
  constexpr const char* kAction = "cannot enable counting on a queue";
  hsa_ven_amd_aqlprofile_profile_t profile{.agent = agent};
  check_library(hsa_ven_amd_aqlprofile_get_info(&profile, HSA_VEN_AMD_AQLPROFILE_INFO_ENABLE_CMD, nullptr),
                kAction);

  aqlprofile_buffer_desc_flags_t flags{};
  flags.device_access = flags.host_access = 1;
  auto& buffer = profile.command_buffer;
  if (GpuMemory::allocate(&buffer.ptr, buffer.size, flags, &memory) != HSA_STATUS_SUCCESS) {
    throw std::runtime_error(std::string(kAction) + ": out of memory");
  }
  commands_.reset(buffer.ptr);

  hsa_ext_amd_aql_pm4_packet_t packet{};
  check_library(hsa_ven_amd_aqlprofile_get_info(&profile, HSA_VEN_AMD_AQLPROFILE_INFO_ENABLE_CMD, &packet),
                kAction);
  packet_ = vendor_packet(packet);
}

}  // namespace aqlprof::tool
