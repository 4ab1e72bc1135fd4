#include <array>
#include <cstdio>

#include "profiler/c_api/guard.h"

namespace aqlprof::capi {
namespace {

// Plain bytes have no destructor, so the message outlives thread and process clean-up.
thread_local std::array<char, 2048> last_error;

}  // namespace

aqlprof_status_t fail(aqlprof_status_t status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace aqlprof::capi

const char* aqlprof_last_error() { return aqlprof::capi::last_error.data(); }
