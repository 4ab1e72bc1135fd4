#include "library/api/errors.h"

#include <array>
#include <cstdio>

#include "library/hw/message.h"

namespace aqlprof::api {
namespace {

// Plain bytes have no destructor, so exit handlers can still fail and ask why.
thread_local std::array<char, 1024> error_text;

hsa_status_t record(hsa_status_t status, const char* reason) {
  std::snprintf(error_text.data(), error_text.size(), "%s", reason);
  return status;
}

}  // namespace

const char* last_error() { return error_text.data(); }

hsa_status_t record_exception() {
  try {
    throw;
  } catch (const Failure& failure) {
    return record(failure.status, failure.what());
  } catch (const std::bad_alloc&) {
    return record(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "the host is out of memory");
  } catch (const std::invalid_argument& error) {
    return record(HSA_STATUS_ERROR_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return record(HSA_STATUS_ERROR, error.what());
  }
}

void refuse_null(const char* name) { throw std::invalid_argument(text(name, " is null")); }

void callback_failed(hsa_status_t status, const char* callback) {
  throw Failure(status, text("the ", callback, " callback failed with status ", hex(number(status))));
}

}  // namespace aqlprof::api
