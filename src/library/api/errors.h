// Exceptions become statuses at the C boundary, and their text the thread's error string.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

#include "library/api/abi.h"

namespace aqlprof::api {

// For the statuses that no standard exception stands for.
struct Failure : std::runtime_error {
  Failure(hsa_status_t status, const std::string& reason) : std::runtime_error(reason), status(status) {}
  hsa_status_t status;
};

const char* last_error();
// Call this while handling an exception.
hsa_status_t record_exception();

hsa_status_t guard(auto&& work) {
  try {
    work();
    return HSA_STATUS_SUCCESS;
  } catch (const std::exception&) {
    return record_exception();
  }
}

// Gives whatever `work` throws one status, where the ABI has its own for that step.
decltype(auto) failing_with(hsa_status_t status, auto&& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    throw Failure(status, error.what());
  }
}

[[noreturn]] void refuse_null(const char* name);

template <class Pointer>
Pointer required(Pointer pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  return pointer;
}

[[noreturn]] void callback_failed(hsa_status_t status, const char* callback);

inline void check_callback(hsa_status_t status, const char* callback) {
  if (status != HSA_STATUS_SUCCESS) callback_failed(status, callback);
}

// Whether a walk goes on after a visit. Throws the visitor's error.
inline bool goes_on(hsa_status_t status) {
  if (status == HSA_STATUS_SUCCESS) [[likely]] {
    return true;
  }
  if (status != HSA_STATUS_INFO_BREAK) callback_failed(status, "visiting");
  return false;
}

}  // namespace aqlprof::api
