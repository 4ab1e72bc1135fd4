// Builds messages. The core library depends on no formatting library, and ignores the locale.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace aqlprof {

inline void append(std::string& message, std::string_view part) { message += part; }
inline void append(std::string& message, std::integral auto part) { message += std::to_string(part); }

[[gnu::cold]] std::string text(const auto&... parts) {
  std::string message;
  (append(message, parts), ...);
  return message;
}

inline std::string hex(uint64_t value) {
  char digits[18] = "0x";
  return {digits, std::to_chars(digits + 2, std::end(digits), value, 16).ptr};
}

}  // namespace aqlprof
