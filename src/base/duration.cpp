#include "base/duration.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "base/escape.h"
#include "base/words.h"

namespace aqlprof {

std::chrono::nanoseconds parse_duration(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ns", 1}, {"nsec", 1}, {"us", 1e3},  {"\u00B5s", 1e3}, {"usec", 1e3}, {"ms", 1e6},   {"msec", 1e6},
      {"", 1e9}, {"s", 1e9},  {"sec", 1e9}, {"m", 60e9},      {"min", 60e9}, {"h", 3600e9}, {"hour", 3600e9}};
  constexpr double kLongest = 10 * 365 * 24 * 3600e9;
  const std::string_view typed = trimmed(text);
  double number = 0;
  const auto [end, error] = std::from_chars(typed.begin(), typed.end(), number);
  const std::string name = lower_case(trimmed({end, typed.end()}));
  const auto* unit = std::ranges::find_if(kUnits, [&](const auto& known) { return known.first == name; });
  if (error != std::errc() || unit == std::end(kUnits) || !(number >= 0 && number * unit->second <= kLongest))
    throw std::invalid_argument(in_quotes(text) + " is not a time such as 100ms, 2.5s or 10m");
  return std::chrono::nanoseconds(std::llround(number * unit->second));
}

}  // namespace aqlprof
