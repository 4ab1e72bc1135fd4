#include "simulator/driver/runtime.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "simulator/driver/kfd.h"
#include "simulator/driver/session.h"

#define RUNTIME(function) reinterpret_cast<decltype(&(function))>(runtime_symbol(#function))

namespace aqlprof::sim::driver {
namespace {

constexpr uint32_t kExecutablePoolFlag = 1 << 2;

// Null if no runtime is loaded. Python loads it privately, where only its name finds it.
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

bool accepts_executable_flag(hsa_amd_memory_pool_t pool) {
  void* probe = nullptr;
  const hsa_status_t status = RUNTIME(hsa_amd_memory_pool_allocate)(pool, 1, kExecutablePoolFlag, &probe);
  if (status == HSA_STATUS_SUCCESS) RUNTIME(hsa_amd_memory_pool_free)(probe);
  return status != HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

// ROCR 6.3 has the flag, but still asks the driver to make all memory executable. Later releases do not,
// so a program that leaves the flag out is held to their rule.
void note_plain_memory(hsa_amd_memory_pool_t pool, void* address) {
  static const bool has_flag = machine_folder() != nullptr && accepts_executable_flag(pool);
  if (has_flag) forbid_execution(address);
}

}  // namespace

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

#pragma GCC visibility push(default)
extern "C" {

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags,
                                          void** address) {
  using namespace aqlprof::sim::driver;
  const auto allocate = RUNTIME(hsa_amd_memory_pool_allocate);
  if (allocate == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  const hsa_status_t status = allocate(pool, size, flags, address);
  if (status == HSA_STATUS_SUCCESS && (flags & kExecutablePoolFlag) == 0) note_plain_memory(pool, *address);
  return status;
}

// A region is a pool by an older name, which takes no flags.
hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void** address) {
  using namespace aqlprof::sim::driver;
  const auto allocate = RUNTIME(hsa_memory_allocate);
  if (allocate == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  const hsa_status_t status = allocate(region, size, address);
  if (status == HSA_STATUS_SUCCESS) note_plain_memory({region.handle}, *address);
  return status;
}

}  // extern "C"
#pragma GCC visibility pop
