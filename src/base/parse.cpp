#include "base/parse.h"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>

#include "base/escape.h"
#include "base/words.h"

namespace aqlprof {

std::optional<uint64_t> whole_number(std::string_view text, uint64_t most) {
  text = trimmed(text);
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  uint64_t number = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != last || number > most) return std::nullopt;
  return number;
}

uint64_t parse_number(std::string_view text, uint64_t least, uint64_t most) {
  if (const auto number = whole_number(text, most); number && *number >= least) return *number;
  throw std::invalid_argument(
      fmt::format("{} is not a whole number from {} to {}", in_quotes(text), least, most));
}

uint64_t parse_size(std::string_view text) {
  constexpr uint64_t kLargest = uint64_t{1} << 40;
  const std::string size = lower_case(trimmed(text));
  for (const auto& [letter, shift] : {std::pair{"k", 10}, {"m", 20}, {"g", 30}}) {
    for (const char* ending : {"", "b", "ib"}) {
      const std::string unit = std::string(letter) + ending;
      if (!size.ends_with(unit)) continue;
      return parse_number(size.substr(0, size.size() - unit.size()), 1, kLargest >> shift) << shift;
    }
  }
  return parse_number(text, 1, kLargest);
}

bool parse_truth(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  for (const char* yes : {"y", "yes", "t", "true", "on", "1"}) {
    if (word == yes) return true;
  }
  for (const char* no : {"n", "no", "f", "false", "off", "0"}) {
    if (word == no) return false;
  }
  throw std::invalid_argument(in_quotes(text) + " is neither true nor false");
}

}  // namespace aqlprof
