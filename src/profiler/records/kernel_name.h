// Kernel names as people see them.
#pragma once

#include <cstdint>
#include <string>

namespace aqlprof::records {

// For the symbol _ZN2la5scaleIfEEvPT_.kd: "void la::scale<float>(float*)", the symbol itself, and "scale".
enum class NameForm : uint8_t { kDemangled, kMangled, kTruncated };

std::string displayed_name(const std::string& symbol, NameForm form);

}  // namespace aqlprof::records
