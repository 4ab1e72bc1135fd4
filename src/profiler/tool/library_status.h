// The library's refusals, as exceptions.
#pragma once

#include <aqlprofile-sdk/aql_profile_v2.h>

#include <stdexcept>
#include <string>

namespace aqlprof::tool {

// About this thread's last failed call.
inline std::string library_error() {
  const char* text = "";
  hsa_ven_amd_aqlprofile_error_string(&text);
  return text;
}

inline void check_library(hsa_status_t status, const char* action) {
  if (status != HSA_STATUS_SUCCESS) throw std::runtime_error(action + (": " + library_error()));
}

}  // namespace aqlprof::tool
