#include "end_to_end/rig.h"

#include <fmt/core.h>

#include "simulator/machine/variables.h"

namespace aqlprof::test {

Rig::Rig(size_t index) : gpu(index) {
  const auto id = hsa_app::agent_info<uint32_t>(gpu.agent(), HSA_AMD_AGENT_INFO_DRIVER_NODE_ID);
  std::ifstream file(fmt::format("/sys/class/kfd/kfd/topology/nodes/{}/properties", id));
  for (std::string name; file >> name;) file >> node[name];
}

std::string Rig::target() const {
  const uint64_t version = node.at("gfx_target_version");
  return fmt::format("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
}

OnEveryGpu::OnEveryGpu() {
  for (size_t index = 0; index < hsa_app::agents(HSA_DEVICE_TYPE_GPU).size(); ++index)
    rigs.emplace_back(index);
}

void OnEveryGpu::TearDown() {
  for (const Rig& rig : rigs) EXPECT_EQ(rig.memory.buffers_in_use(), 0U);
}

const hsa_ven_amd_aqlprofile_pfn_t& table() {
  static const hsa_ven_amd_aqlprofile_pfn_t loaded = [] {
    hsa_ven_amd_aqlprofile_pfn_t functions{};
    hsa_app::check(
        hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_AQLPROFILE, 1, sizeof functions, &functions),
        "load the library");
    return functions;
  }();
  return loaded;
}

void run_command(const Rig& rig, hsa_ven_amd_aqlprofile_info_type_t command) {
  hsa_ven_amd_aqlprofile_profile_t profile{.agent = rig.gpu.agent()};
  hsa_app::require(table().hsa_ven_amd_aqlprofile_get_info(&profile, command, nullptr));
  const hsa_app::Buffer commands = rig.gpu.command_memory(profile.command_buffer.size);
  profile.command_buffer.ptr = commands.get();
  Packet packet{};
  hsa_app::require(table().hsa_ven_amd_aqlprofile_get_info(&profile, command, &packet));
  rig.queue.run(packet, 0);
}

}  // namespace aqlprof::test

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  testing::InitGoogleTest(&argc, argv);
  const bool started = hsa_init() == HSA_STATUS_SUCCESS;
  int code = aqlprof::sim::on_simulator() ? 1 : kSkipped;
  if (started && !hsa_app::agents(HSA_DEVICE_TYPE_GPU).empty()) {
    code = RUN_ALL_TESTS();
  } else {
    std::puts("The HSA runtime sees no GPU.");
  }
  if (started) hsa_shut_down();
  return code;
}
