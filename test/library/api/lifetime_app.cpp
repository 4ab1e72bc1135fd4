// Opens and closes the library many times, as ROCR does, and then uses it from an exit handler.
#include <dlfcn.h>

#include <cstdio>

#include "library/api/arena.h"

namespace {

using aqlprof::test::Arena;

const char* library_path;

#define FIND(library, function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

void use_library() {
  void* library = dlopen(library_path, RTLD_NOW);
  const aqlprofile_agent_info_t gpu{"gfx90a", 1, 8, 104, 1};
  const aqlprofile_pmc_event_t waves{0, 4, {}, HSA_VEN_AMD_AQLPROFILE_BLOCK_NAME_SQ};
  aqlprofile_pmc_profile_t profile{{}, &waves, 1};
  aqlprofile_pmc_aql_packets_t packets;
  aqlprofile_handle_t handle;
  Arena arena;
  const char* reason = "";
  const hsa_ven_amd_aqlprofile_event_t any{};
  bool valid = false;
  FIND(library, aqlprofile_register_agent)(&profile.agent, &gpu);
  const hsa_status_t status = FIND(library, aqlprofile_pmc_create_packets)(
      &handle, &packets, profile, Arena::allocate, Arena::release, Arena::copy, &arena);
  FIND(library, aqlprofile_pmc_delete_packets)(handle);
  FIND(library, hsa_ven_amd_aqlprofile_validate_event)({1}, &any, &valid);
  FIND(library, hsa_ven_amd_aqlprofile_error_string)(&reason);
  std::printf("status %d, handle %d, %d live; %s\n", status, static_cast<int>(handle.handle), arena.live,
              reason);
  dlclose(library);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  library_path = argv[1];
  // Registered first, so it runs after any destructor of the library's.
  std::atexit(use_library);
  for (int round = 0; round < 99; ++round) use_library();
}
