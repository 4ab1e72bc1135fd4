// The public declarations, which are all that the library exports.
#pragma once

#include <cstdint>
#include <cstring>

#include "aqlprofile-sdk/aql_profile_v2.h"

namespace aqlprof::api {

using Packet = hsa_ext_amd_aql_pm4_packet_t;

// C callers put any number in an enum, and older ROCR headers name fewer. C++ may not read those as enums.
template <class Enum>
uint32_t number(const Enum& value) {
  static_assert(sizeof(Enum) == sizeof(uint32_t));
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline uint64_t address_of(const void* memory) { return reinterpret_cast<uintptr_t>(memory); }

}  // namespace aqlprof::api
