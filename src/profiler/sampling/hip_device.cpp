#include "profiler/sampling/hip_device.h"

#include <fmt/core.h>

#include <cstdlib>
#include <mutex>
#include <optional>

#include "base/words.h"
#include "profiler/sampling/queue_plugin.h"

namespace aqlprof::sampling {
namespace {

// The program and its children find the environment as it was.
class PassingVariables {
 public:
  explicit PassingVariables(const Environment& variables) {
    for (const auto& [name, value] : variables) {
      const char* earlier = std::getenv(name.c_str());
      earlier_[name] = earlier != nullptr ? std::optional<std::string>(earlier) : std::nullopt;
      setenv(name.c_str(), value.c_str(), 1);
    }
  }
  ~PassingVariables() {
    for (const auto& [name, value] : earlier_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

 private:
  std::map<std::string, std::optional<std::string>> earlier_;
};

bool hsa_has_started() {
  const LoadedLibrary hsa("libhsa-runtime64");
  if (!hsa) return false;
  decltype(hsa_system_get_info)* get_info = nullptr;
  hsa.bind(get_info, "hsa_system_get_info");
  uint16_t version = 0;
  return get_info(HSA_SYSTEM_INFO_VERSION_MAJOR, &version) == HSA_STATUS_SUCCESS;
}

}  // namespace

template <typename... Arguments>
void HipDevice::call(const char* name, Arguments... arguments) const {
  int (*function)(Arguments...) = nullptr;
  const char* (*explain)(int) = nullptr;
  hip_.bind(function, name);
  hip_.bind(explain, "hipGetErrorString");
  if (const int error = function(arguments...); error != 0)
    throw std::runtime_error(fmt::format("{} failed: {}", name, explain(error)));
}

HipDevice::HipDevice(int number, const std::filesystem::path& library_dir) : number_(number) {
  if (!hip_) {
    throw std::runtime_error(
        "this process has not loaded HIP, libamdhip64: link it, or first import the package that brings it");
  }
  int count = 0;
  {
    static std::mutex starting;
    const std::lock_guard lock(starting);
    Environment variables;
    if (!hsa_has_started()) load_queue_plugin(variables, library_dir);
    const PassingVariables passing(variables);
    call("hipGetDeviceCount", &count);
  }
  if (number < 0 || number >= count)
    throw std::invalid_argument(
        fmt::format("there is no HIP device {}; the devices are 0 to {}", number, count - 1));
}

hsa_agent_t HipDevice::agent(const StartedRuntime& hsa) const {
  std::array<char, 64> address{};
  call("hipDeviceGetPCIBusId", address.data(), static_cast<int>(address.size()), number_);
  std::vector<hsa_agent_t> gpus = hsa.gpus();
  std::erase_if(gpus, [&](hsa_agent_t gpu) {
    const uint32_t place = hsa.info(gpu, HSA_AMD_AGENT_INFO_BDFID);
    return !lower_case(address.data())
                .starts_with(fmt::format("{:04x}:{:02x}:{:02x}.", hsa.info(gpu, HSA_AMD_AGENT_INFO_DOMAIN),
                                         place >> 8 & 0xFF, place >> 3 & 0x1F));
  });
  // The partitions of a GPU share its address.
  if (gpus.size() > 1) {
    std::array<char, 17> uuid{};
    call("hipDeviceGetUuid", uuid.data(), number_);
    std::erase_if(gpus, [&](hsa_agent_t gpu) {
      return !std::string_view(hsa.info<std::array<char, 64>>(gpu, HSA_AMD_AGENT_INFO_UUID).data())
                  .ends_with(uuid.data());
    });
  }
  if (gpus.size() == 1) return gpus[0];
  throw std::runtime_error(
      fmt::format("cannot tell which HSA agent is HIP device {}, at {}; create the session from the agent",
                  number_, address.data()));
}

void HipDevice::synchronise() const {
  int current = 0;
  call("hipGetDevice", &current);
  call("hipSetDevice", number_);
  try {
    call("hipDeviceSynchronize");
  } catch (const std::runtime_error&) {
    call("hipSetDevice", current);
    throw;
  }
  call("hipSetDevice", current);
}

}  // namespace aqlprof::sampling
