// Turns exceptions into statuses at the C boundary of libaqlprof.
#pragma once

#include <new>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "aqlprof/status.h"

namespace aqlprof::capi {

aqlprof_status_t fail(aqlprof_status_t status, const char* message) noexcept;

template <class Work>
aqlprof_status_t guard(Work&& work) noexcept {
  try {
    work();
    return AQLPROF_OK;
  } catch (const std::bad_alloc&) {
    return fail(AQLPROF_ERROR_OUT_OF_MEMORY, "out of memory");
  } catch (const std::invalid_argument& error) {
    return fail(AQLPROF_ERROR_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return fail(AQLPROF_ERROR, error.what());
  }
}

template <class Pointer>
Pointer required(Pointer pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is null");
  return pointer;
}

template <class Item>
std::span<const Item> required_list(const Item* items, size_t count, const char* name) {
  if (count != 0) required(items, name);
  return {items, count};
}

inline std::vector<std::string> required_strings(const char* const* items, size_t count, const char* name) {
  std::vector<std::string> strings;
  for (const char* item : required_list(items, count, name)) {
    strings.emplace_back(required(item, (std::string("one of the ") + name).c_str()));
  }
  return strings;
}

}  // namespace aqlprof::capi
