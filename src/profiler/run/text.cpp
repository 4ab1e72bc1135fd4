#include "profiler/run/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace aqlprof::run {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string> split_words(std::string_view text) {
  constexpr std::string_view kSeparators = " \t\r\n\f\v,;";
  std::vector<std::string> words;
  for (size_t end = 0;;) {
    const size_t start = text.find_first_not_of(kSeparators, end);
    if (start == std::string_view::npos) return words;
    end = text.find_first_of(kSeparators, start);
    words.emplace_back(text.substr(start, end - start));
  }
}

uint64_t parse_number(std::string_view text, uint64_t least, uint64_t most) {
  std::string_view digits = trimmed(text);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  if (hexadecimal) digits.remove_prefix(2);
  uint64_t number = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, number, hexadecimal ? 16 : 10);
  if (error != std::errc() || end != last || number < least || number > most) {
    throw std::invalid_argument(
        fmt::format("{} is not a whole number from {} to {}", in_quotes(text), least, most));
  }
  return number;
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

void notice(const std::string& message) { std::fprintf(stderr, "aqlprof: %s\n", message.c_str()); }

}  // namespace aqlprof::run
