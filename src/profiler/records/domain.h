// The kinds of call that can be traced.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace aqlprof::records {

// The numbers are in the files: add only at the end.
enum class Domain : uint8_t {
  kHipRuntime,
  kHipCompiler,
  kHsaCore,
  kHsaAmd,
  kHsaImage,
  kHsaFinalizer,
  kMarker,  // marks and ranges
  kMarkerControl,
  kMarkerName,
};

// As rocprofv3 spells it.
constexpr std::string_view domain_name(Domain domain) {
  constexpr std::array<std::string_view, 9> kNames = {
      "HIP_RUNTIME_API_EXT",   "HIP_COMPILER_API_EXT", "HSA_CORE_API",
      "HSA_AMD_EXT_API",       "HSA_IMAGE_EXT_API",    "HSA_FINALIZE_EXT_API",
      "MARKER_CORE_RANGE_API", "MARKER_CONTROL_API",   "MARKER_NAME_API"};
  const auto index = static_cast<size_t>(domain);
  return index < kNames.size() ? kNames[index] : "UNKNOWN_API";
}

}  // namespace aqlprof::records
