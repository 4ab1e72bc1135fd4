#include "base/readable.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace aqlprof {
namespace {

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

// The offset at which the character of this number starts.
size_t character_offset(std::string_view text, size_t number) {
  size_t offset = 0;
  for (; offset < text.size(); ++offset) {
    if (!is_continuation(text[offset]) && number-- == 0) break;
  }
  return offset;
}

}  // namespace

size_t text_width(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

std::string elided(std::string_view text, size_t width) {
  const size_t length = text_width(text);
  if (length <= width) return std::string(text);
  const size_t tail = width / 4;
  return fmt::format("{}...{}", text.substr(0, character_offset(text, width - tail - 3)),
                     text.substr(character_offset(text, length - tail)));
}

std::string counted(uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string grouped_digits(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  const size_t first = text.starts_with('-') ? 1 : 0;
  for (size_t at = std::min(text.find('.'), text.size()); at > first + 3;) text.insert(at -= 3, ",");
  return text;
}

std::string readable_number(double value) {
  if (!std::isfinite(value)) return "undefined";
  const bool is_whole = std::abs(value) >= 1000 && std::abs(value) < 1e15;
  return is_whole ? grouped_digits(value) : fmt::format("{:.4g}", value);
}

std::string readable_time(double nanoseconds) {
  for (const auto& [size, unit] : {std::pair{1e9, "s"}, {1e6, "ms"}, {1e3, "us"}}) {
    if (nanoseconds >= size) return fmt::format("{:.2f} {}", nanoseconds / size, unit);
  }
  return fmt::format("{:.0f} ns", nanoseconds);
}

std::string readable_size(double bytes) {
  for (const auto& [size, unit] :
       {std::pair{0x1p40, "TiB"}, {0x1p30, "GiB"}, {0x1p20, "MiB"}, {0x1p10, "KiB"}}) {
    if (std::abs(bytes) >= size) return fmt::format("{:.2f} {}", bytes / size, unit);
  }
  return readable_number(bytes) + " B";
}

void notice(const std::string& message) { std::fprintf(stderr, "aqlprof: %s\n", message.c_str()); }

}  // namespace aqlprof
