// The runtime's loader, which we stand in front of to learn where each code object is.
#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_loader.h>

#include <utility>

#include "simulator/driver/kfd.h"
#include "simulator/driver/runtime.h"
#include "simulator/driver/session.h"

namespace aqlprof::sim::driver {
namespace {

using Loader = hsa_ven_amd_loader_1_01_pfn_t;

hsa_status_t copy_code_object(hsa_executable_t executable, hsa_loaded_code_object_t loaded, void* loader) {
  const auto info = [&](hsa_ven_amd_loader_loaded_code_object_info_t attribute) {
    uint64_t value = 0;
    static_cast<Loader*>(loader)->hsa_ven_amd_loader_loaded_code_object_get_info(loaded, attribute, &value);
    return value;
  };
  checks::LoadedCode::Object object{executable.handle,
                                    info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE),
                                    info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE),
                                    info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA)};
  const auto* image = reinterpret_cast<const std::byte*>(
      info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE));
  const uint64_t size = info(HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE);
  with_memory([&](Memory& memory) {
    // The image of one that was loaded earlier may be gone.
    const checks::LoadedCode::Object* known = memory.code().holding(object.address);
    if (known != nullptr && known->executable == executable.handle) return;
    if (image != nullptr) object.image.assign(image, image + size);
    memory.code().add(std::move(object));
  });
  return HSA_STATUS_SUCCESS;
}

hsa_status_t after_loading(hsa_executable_t executable, hsa_status_t status) {
  if (status != HSA_STATUS_SUCCESS || !machine_mode().execute) return status;
  Loader loader{};
  status = RUNTIME(hsa_system_get_major_extension_table)(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader);
  if (status != HSA_STATUS_SUCCESS) return status;
  return loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(executable, copy_code_object,
                                                                          &loader);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader, const char* options,
                                                   hsa_loaded_code_object_t* loaded) {
  const auto load = RUNTIME(hsa_executable_load_agent_code_object);
  if (load == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  return after_loading(executable, load(executable, agent, reader, options, loaded));
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                             hsa_code_object_t code, const char* options) {
  const auto load = RUNTIME(hsa_executable_load_code_object);
  if (load == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  return after_loading(executable, load(executable, agent, code, options));
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  const auto destroy = RUNTIME(hsa_executable_destroy);
  if (destroy == nullptr) return HSA_STATUS_ERROR_NOT_INITIALIZED;
  if (machine_mode().execute) with_memory([&](Memory& memory) { memory.code().remove(executable.handle); });
  return destroy(executable);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace aqlprof::sim::driver
