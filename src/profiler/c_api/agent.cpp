#include "profiler/c_api/agent.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <fstream>
#include <map>
#include <stdexcept>
#include <string>

#include "library/hw/agent_attributes.h"
#include "library/hw/target.h"

namespace aqlprof::capi {
namespace {

using AgentQuery = hsa_status_t (*)(hsa_agent_t, uint32_t, void*);

// The runtime is the program's own, and may have been loaded privately.
AgentQuery loaded_runtime() {
  constexpr const char* kFunction = "hsa_agent_get_info";
  void* function = dlsym(RTLD_DEFAULT, kFunction);
  if (void* runtime =
          function != nullptr ? nullptr : dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
    function = dlsym(runtime, kFunction);
    dlclose(runtime);
  }
  if (function == nullptr)
    throw std::invalid_argument("an HSA agent was given, but no HSA runtime is loaded");
  return reinterpret_cast<AgentQuery>(function);
}

metrics::Topology as_runtime_says(hsa_agent_t agent) {
  const AgentQuery query = loaded_runtime();
  const auto ask = [&](uint32_t attribute, void* answer) {
    if (query(agent, attribute, answer) == HSA_STATUS_SUCCESS) return;
    throw std::invalid_argument(fmt::format("the HSA runtime cannot describe agent {:#x}", agent.handle));
  };
  char name[65] = {};
  uint32_t device = 0;
  ask(HSA_AGENT_INFO_NAME, name);
  ask(HSA_AGENT_INFO_DEVICE, &device);
  if (device != HSA_DEVICE_TYPE_GPU) throw std::invalid_argument(fmt::format("agent {} is not a GPU", name));

  metrics::Topology topology{name};
  ask(hw::kAgentCus, &topology.cu_count);
  ask(hw::kAgentEngines, &topology.se_count);
  ask(hw::kAgentArraysPerEngine, &topology.arrays_per_se);
  ask(hw::kAgentPciDomain, &topology.pci_domain);
  ask(hw::kAgentPciLocation, &topology.pci_location);
  if (query(agent, hw::kAgentXccs, &topology.xcc_count) != HSA_STATUS_SUCCESS) topology.xcc_count = 1;
  return topology;
}

// Empty if the driver does not show the GPU, as in some containers.
std::map<std::string, double> driver_properties(const metrics::Topology& gpu) {
  for (uint32_t node = 0;; ++node) {
    const std::string folder = fmt::format("/sys/devices/virtual/kfd/kfd/topology/nodes/{}/", node);
    std::ifstream file(folder + "properties");
    if (!file) return {};
    std::map<std::string, double> properties{{"num_xcc", 1}};
    for (std::string name; file >> name;) file >> properties[name];
    std::ifstream(folder + "gpu_id") >> properties["gpu_id"];
    const bool is_gpu = properties["simd_per_cu"] > 0 && properties["simd_arrays_per_engine"] > 0;
    if (is_gpu && properties["domain"] == gpu.pci_domain && properties["location_id"] == gpu.pci_location)
      return properties;
  }
}

}  // namespace

metrics::Topology topology_of_agent(hsa_agent_t agent) {
  metrics::Topology topology = as_runtime_says(agent);
  auto properties = driver_properties(topology);
  if (properties.empty()) return topology;

  // HSA_OVERRIDE_GFX_VERSION falsifies the runtime's name, and ROCR 5.2 counts arrays as engines.
  const auto property = [&](const char* name) { return static_cast<uint32_t>(properties[name]); };
  if (const uint32_t version = property("gfx_target_version")) topology.target = hw::target_name(version);
  topology.xcc_count = property("num_xcc");
  topology.arrays_per_se = property("simd_arrays_per_engine");
  topology.se_count = property("array_count") / topology.arrays_per_se;
  topology.cu_count = property("simd_count") / property("simd_per_cu");
  topology.properties = std::move(properties);
  return topology;
}

}  // namespace aqlprof::capi
