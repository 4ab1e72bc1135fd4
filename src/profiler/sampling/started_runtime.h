// The process's HSA runtime, for code that is not one of its tools.
#pragma once

#include <vector>

#include "profiler/sampling/loaded_library.h"
#include "profiler/tool/runtime.h"

namespace aqlprof::sampling {

// Has only the functions that sampling needs. Keeps the runtime from shutting down.
class StartedRuntime : public tool::Runtime {
 public:
  // Throws std::runtime_error if no runtime is loaded, or it does not start.
  StartedRuntime();
  ~StartedRuntime() { core.hsa_shut_down_fn(); }
  StartedRuntime(const StartedRuntime&) = delete;
  StartedRuntime& operator=(const StartedRuntime&) = delete;

  std::vector<hsa_agent_t> gpus() const;

  template <typename Value = uint32_t>
  Value info(hsa_agent_t agent, int attribute) const {
    Value value{};
    check(core.hsa_agent_get_info_fn(agent, static_cast<hsa_agent_info_t>(attribute), &value),
          "cannot ask about a GPU");
    return value;
  }

 private:
  LoadedLibrary library_{"libhsa-runtime64"};
};

}  // namespace aqlprof::sampling
