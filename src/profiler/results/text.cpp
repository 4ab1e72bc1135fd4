#include "profiler/results/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace aqlprof::report {
namespace {

bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

struct Character {
  char32_t code = 0;
  size_t size = 0;  // 0 if the bytes are not UTF-8
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t size = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
  if (size == 0 || size > text.size()) return {};
  char32_t code = lead & (0x7f >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!is_continuation(byte)) return {};
    code = code << 6 | (byte & 0x3f);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < kSmallest[size] || code > 0x10ffff || is_surrogate ? Character{} : Character{code, size};
}

// Writes as \xNN the bytes that are not UTF-8, and those of the characters that `unwanted` picks.
std::string with_hex_escapes(std::string_view text, bool (*unwanted)(char32_t)) {
  std::string result;
  while (!text.empty()) {
    const Character character = first_character(text);
    const std::string_view bytes = text.substr(0, std::max<size_t>(character.size, 1));
    if (character.size == 0 || unwanted(character.code)) {
      for (const unsigned char byte : bytes) result += fmt::format("\\x{:02x}", byte);
    } else {
      result += bytes;
    }
    text.remove_prefix(bytes.size());
  }
  return result;
}

// The offset at which the character of this number starts.
size_t character_offset(std::string_view text, size_t number) {
  size_t offset = 0;
  for (; offset < text.size(); ++offset) {
    if (!is_continuation(text[offset]) && number-- == 0) break;
  }
  return offset;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return with_hex_escapes(text, [](char32_t code) { return code == 0; });
}

std::string csv_string(std::string_view text) {
  std::string quoted = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : valid_utf8(text)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : valid_utf8(text)) {
    if (c < ' ' || c == '<') {
      quoted += fmt::format("\\u{:04x}", c);
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += static_cast<char>(c);
    }
  }
  return quoted + '"';
}

std::string json_number(double value) {
  if (!std::isfinite(value)) return "null";
  // Most values are counts, and whole numbers are much quicker to write.
  const bool is_whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return is_whole ? fmt::to_string(static_cast<int64_t>(value)) : fmt::to_string(value);
}

std::string terminal_text(std::string_view text) {
  return with_hex_escapes(text, [](char32_t code) {
    const bool sets_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < ' ' || (code >= 0x7f && code < 0xa0) || sets_direction;
  });
}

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

std::string command_line(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && word.find_first_of(" \t\n\"'\\$`&|;<>()*?[]#~") == std::string::npos) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char c : word) line += c == '\'' ? "'\\''" : std::string(1, c);
    line += '\'';
  }
  return line;
}

std::string counted(uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string readable_number(double value) {
  if (!std::isfinite(value)) return "undefined";
  const bool is_whole = std::abs(value) >= 1000 && std::abs(value) < 1e15;
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string readable_time(double nanoseconds) {
  for (const auto& [size, unit] : {std::pair{1e9, "s"}, {1e6, "ms"}, {1e3, "us"}}) {
    if (nanoseconds >= size) return fmt::format("{:.2f} {}", nanoseconds / size, unit);
  }
  return fmt::format("{:.0f} ns", nanoseconds);
}

}  // namespace aqlprof::report
