// Lengths of time as people type them.
#pragma once

#include <chrono>
#include <string_view>

namespace aqlprof {

// Such as 100ms, 1.5 s or 2min; a bare number is seconds. Throws std::invalid_argument, also past ten years.
std::chrono::nanoseconds parse_duration(std::string_view text);

}  // namespace aqlprof
