#include "simulator/driver/runtime.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <hsa/hsa.h>

#include "simulator/driver/session.h"

namespace aqlprof::sim::driver {

// Python loads the runtime privately, where only its name finds it.
void* runtime_symbol(const char* name) {
  void* symbol = dlsym(RTLD_NEXT, name);
  for (const char* library : {"libhsa-runtime64.so.1", "libhsa-runtime64.so"}) {
    if (void* runtime = symbol == nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
      symbol = dlsym(runtime, name);
      dlclose(runtime);
    }
  }
  return symbol;
}

void report_unknown_targets() {
  const auto find_isa = RUNTIME(hsa_isa_from_name);
  if (find_isa == nullptr || std::getenv("HSA_OVERRIDE_GFX_VERSION") != nullptr) return;
  for (const Chip& chip : machine_chips()) {
    hsa_isa_t isa;
    if (find_isa(("amdgcn-amd-amdhsa--" + chip.target).c_str(), &isa) == HSA_STATUS_ERROR_INVALID_ISA_NAME) {
      tell(
          fmt::format("the installed HSA runtime (ROCR) does not know {}, so the program will not see "
                      "that GPU. Put a newer libhsa-runtime64.so.1 on LD_LIBRARY_PATH.",
                      chip.target));
    }
  }
}

}  // namespace aqlprof::sim::driver
