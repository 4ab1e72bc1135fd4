// Calls both libraries from C.
#include <aqlprof/targets.h>
#include <aqlprofile-sdk/aql_profile_v2.h>
#include <stdio.h>

int main(void) {
  aqlprofile_version_t version;
  if (aqlprofile_get_version(&version) != HSA_STATUS_SUCCESS) return 1;
  printf("%u.%u.%u %s\n", version.major, version.minor, version.patch, aqlprof_target_at(0)->name);
  return 0;
}
