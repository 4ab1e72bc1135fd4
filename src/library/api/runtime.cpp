#include "library/api/runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

#include "library/api/errors.h"
#include "library/hw/agent_attributes.h"
#include "library/hw/message.h"

namespace aqlprof::api {
namespace {

using GetInfo = hsa_status_t (*)(hsa_agent_t, uint32_t, void*);

// The library does not link ROCR. Python wheels bundle their own and load it privately, and linking would
// bring a second, uninitialised copy into their process.
template <class Function>
Function runtime_function(const char* name) {
  if (void* global = dlsym(RTLD_DEFAULT, name)) return reinterpret_cast<Function>(global);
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
  void* function = dlsym(library, name);
  dlclose(library);
  return reinterpret_cast<Function>(function);
}

}  // namespace

AgentRecord describe(hsa_agent_t agent) {
  const auto get_info = runtime_function<GetInfo>("hsa_agent_get_info");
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
  ask(hw::kAgentCus, record.topology.compute_units);
  ask(hw::kAgentEngines, record.topology.engines);
  ask(hw::kAgentArraysPerEngine, record.topology.arrays_per_engine);
  ask(hw::kAgentPciDomain, record.pci->domain);
  ask(hw::kAgentPciLocation, record.pci->location);
  // Older runtimes know neither of these.
  if (get_info(agent, hw::kAgentXccs, &record.topology.xccs) != HSA_STATUS_SUCCESS) record.topology.xccs = 1;
  if (uint64_t hertz = 0; get_info(agent, hw::kAgentTimestampFrequency, &hertz) == HSA_STATUS_SUCCESS) {
    record.clock_khz = hertz / 1000;
  }
  return record;
}

stream::Driver stream_driver(hsa_agent_t agent) {
  using Claim = hsa_status_t (*)(hsa_agent_t);
  using Swap = hsa_status_t (*)(hsa_agent_t, size_t, uint32_t*, uint32_t*, void*, bool*);
  const auto acquire = runtime_function<Claim>("hsa_amd_spm_acquire");
  const auto release = runtime_function<Claim>("hsa_amd_spm_release");
  const auto swap = runtime_function<Swap>("hsa_amd_spm_set_dest_buffer");
  if (acquire == nullptr || release == nullptr || swap == nullptr) {
    throw std::runtime_error(
        "streaming counters (SPM) need an HSA runtime with hsa_amd_spm_acquire, such as ROCR "
        "6.3 or later, and none is loaded");
  }
  const auto check = [](hsa_status_t status, const char* reason) {
    if (status == HSA_STATUS_ERROR_INVALID_AGENT)
      throw Failure(status, "the stream's HSA agent is not a GPU");
    if (status != HSA_STATUS_SUCCESS) throw Failure(status, reason);
  };
  return {
      [=] {
        // The runtime gives one status for every errno.
        check(
            acquire(agent),
            "the driver refused to stream counters (SPM). That needs AMD's packaged amdgpu 6.19.14 or later, "
            "since Linux's own lacks the request, and no other stream on this GPU");
      },
      [=](std::span<std::byte> next) {
        uint32_t timeout = 0;
        uint32_t copied = 0;
        bool lost = false;
        check(swap(agent, next.size(), &timeout, &copied, next.data(), &lost),
              "the driver refused a buffer for the stream");
      },
      [=] { release(agent); }};
}

}  // namespace aqlprof::api
