// The text of a user's list of counters and metrics.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aqlprof::metrics {

// Cuts arguments at the commas and white space that are outside brackets, but not beside an operator.
std::vector<std::string> split_requests(const std::vector<std::string>& arguments);

struct NamedFormula {
  std::string_view name;  // empty unless the request is NAME=FORMULA
  std::string_view formula;
};
NamedFormula split_name(std::string_view request);

bool has_wildcard(std::string_view text);

// Whether the whole name matches, with * and ?, in any letter case.
bool matches_pattern(std::string_view pattern, const std::string& name);

}  // namespace aqlprof::metrics
