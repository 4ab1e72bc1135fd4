#include "profiler/metrics/text.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace aqlprof::metrics {
namespace {

constexpr size_t kLongestQuote = 80;

// Not <cctype>, whose answers follow the host program's locale.
std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from && c <= from + ('z' - 'a')) c = static_cast<char>(c - from + to);
  }
  return result;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string upper_case(std::string_view text) { return shift_letters(text, 'a', 'A'); }
std::string lower_case(std::string_view text) { return shift_letters(text, 'A', 'a'); }

std::string printable(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // U+0080 to U+009F are controls too.
    const bool wide_control = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    if (wide_control) ++i;
    if (byte > ' ' && byte != 0x7f && !wide_control) {
      result += text[i];
    } else if (!result.empty() && result.back() != ' ') {
      result += ' ';
    }
  }
  if (result.ends_with(' ')) result.pop_back();
  return result;
}

std::string in_quotes(std::string_view text) {
  return '"' + printable(text.substr(0, kLongestQuote)) + (text.size() > kLongestQuote ? "...\"" : "\"");
}

std::string suggestion(std::string_view name, const std::vector<std::string_view>& candidates) {
  constexpr size_t kMostShown = 4;
  const std::string wanted = upper_case(name.substr(0, kLongestQuote));
  const size_t tolerance = 1 + wanted.size() / 3;

  std::vector<std::pair<size_t, std::string_view>> near;
  for (const std::string_view candidate : candidates) {
    const std::string other = upper_case(candidate);
    const size_t distance = edit_distance(wanted, other);
    const bool is_part = wanted.size() > 2 && other.find(wanted) != std::string::npos;
    if (distance <= tolerance || is_part) near.emplace_back(distance, candidate);
  }
  std::sort(near.begin(), near.end());
  near.resize(std::min(near.size(), kMostShown));

  std::string text;
  for (size_t i = 0; i < near.size(); ++i) {
    text += i == 0 ? "; did you mean " : i + 1 == near.size() ? " or " : ", ";
    text += near[i].second;
  }
  return near.empty() ? text : text + "?";
}

}  // namespace aqlprof::metrics
