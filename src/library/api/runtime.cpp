#include "library/api/runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

#include "library/api/errors.h"
#include "library/hw/message.h"

namespace aqlprof::api {
namespace {

using GetInfo = hsa_status_t (*)(hsa_agent_t, uint32_t, void*);
constexpr const char* kGetInfo = "hsa_agent_get_info";

// AMD's attributes, by number, since older headers lack some.
enum AgentAttribute : uint32_t {
  kComputeUnits = 0xA002,
  kPciLocation = 0xA006,
  kShaderEngines = 0xA00C,
  kArraysPerEngine = 0xA00D,
  kPciDomain = 0xA00F,
  kTimestampFrequency = 0xA016,
  kXccs = 0xA111,
};

// The library does not link ROCR. Python wheels bundle their own and load it privately, and linking would
// bring a second, uninitialised copy into their process.
GetInfo find_runtime() {
  if (void* global = dlsym(RTLD_DEFAULT, kGetInfo)) return reinterpret_cast<GetInfo>(global);
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, size_t, void* found) {
        if (std::string_view(loaded->dlpi_name).find("libhsa-runtime64") == std::string_view::npos) return 0;
        *static_cast<std::string*>(found) = loaded->dlpi_name;
        return 1;
      },
      &path);
  void* library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  void* function = dlsym(library, kGetInfo);
  dlclose(library);
  return reinterpret_cast<GetInfo>(function);
}

}  // namespace

AgentRecord describe(hsa_agent_t agent) {
  const GetInfo get_info = find_runtime();
  if (get_info == nullptr) {
    throw Failure(HSA_STATUS_ERROR_NOT_INITIALIZED, "an HSA agent was given, but no HSA runtime is loaded");
  }
  const auto ask = [&](uint32_t attribute, auto& answer) {
    if (const hsa_status_t status = get_info(agent, attribute, &answer); status != HSA_STATUS_SUCCESS) {
      throw Failure(status, text("the HSA runtime cannot describe agent ", hex(agent.handle), ": attribute ",
                                 hex(attribute), " gave status ", hex(status)));
    }
  };
  char name[65] = {};
  uint32_t device = 0;
  ask(HSA_AGENT_INFO_NAME, name);
  ask(HSA_AGENT_INFO_DEVICE, device);
  if (device != HSA_DEVICE_TYPE_GPU) throw std::runtime_error(text("agent ", name, " is not a GPU"));

  AgentRecord record{.target = name, .pci = PciAddress{}, .from_runtime = true};
  ask(kComputeUnits, record.topology.compute_units);
  ask(kShaderEngines, record.topology.engines);
  ask(kArraysPerEngine, record.topology.arrays_per_engine);
  ask(kPciDomain, record.pci->domain);
  ask(kPciLocation, record.pci->location);
  // Older runtimes know neither of these.
  if (get_info(agent, kXccs, &record.topology.xccs) != HSA_STATUS_SUCCESS) record.topology.xccs = 1;
  if (uint64_t hertz = 0; get_info(agent, kTimestampFrequency, &hertz) == HSA_STATUS_SUCCESS) {
    record.clock_khz = hertz / 1000;
  }
  return record;
}

}  // namespace aqlprof::api
