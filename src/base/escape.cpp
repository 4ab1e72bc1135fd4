#include "base/escape.h"

#include <fmt/format.h>

#include <algorithm>

namespace aqlprof {
namespace {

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
    if ((byte & 0xc0) != 0x80) return {};
    code = code << 6 | (byte & 0x3f);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < kSmallest[size] || code > 0x10ffff || is_surrogate ? Character{} : Character{code, size};
}

bool is_control(char32_t code) { return code < ' ' || (code >= 0x7f && code < 0xa0); }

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

std::string terminal_text(std::string_view text) {
  return with_hex_escapes(text, [](char32_t code) {
    const bool sets_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return is_control(code) || sets_direction;
  });
}

std::string one_line(std::string_view text) {
  std::string line;
  for (size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    const Character character = first_character(text);
    size = std::max<size_t>(character.size, 1);
    if (character.size == 0 || (character.code != ' ' && !is_control(character.code))) {
      line += text.substr(0, size);
    } else if (!line.empty() && line.back() != ' ') {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

std::string in_quotes(std::string_view text) {
  constexpr size_t kLongest = 80;
  return '"' + one_line(text.substr(0, kLongest)) + (text.size() > kLongest ? "...\"" : "\"");
}

std::string shown_path(std::string_view name) {
  std::string quoted = fmt::format("{:?}", name);
  return quoted.size() == name.size() + 2 ? std::string(name) : quoted;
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

}  // namespace aqlprof
