#include "base/words.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace aqlprof {
namespace {

// Not <cctype>, whose answers follow the host program's locale.
std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from && c <= from + ('z' - 'a')) c = static_cast<char>(c - from + to);
  }
  return result;
}

// Two letters that have changed places are one slip.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string upper_case(std::string_view text) { return shift_letters(text, 'a', 'A'); }
std::string lower_case(std::string_view text) { return shift_letters(text, 'A', 'a'); }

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

std::string suggestion(std::string_view name, const std::vector<std::string_view>& candidates) {
  constexpr size_t kMostShown = 4, kLongestCompared = 80;
  const std::string wanted = upper_case(name.substr(0, kLongestCompared));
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

}  // namespace aqlprof
