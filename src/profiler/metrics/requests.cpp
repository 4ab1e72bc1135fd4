#include "profiler/metrics/requests.h"

#include <fnmatch.h>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/metrics/formula.h"

namespace aqlprof::metrics {

std::vector<std::string> split_requests(const std::vector<std::string>& arguments) {
  std::vector<std::string> requests;
  for (const std::string& argument : arguments) {
    requests.emplace_back();
    int depth = 0;
    const std::string text = one_line(argument);
    const auto is_operator = [&](size_t at) {
      return std::string_view("+-*/<>=!&|").find(text[at]) != std::string_view::npos;
    };
    for (size_t i = 0; i < text.size(); ++i) {
      const char c = text[i];
      if (c == '(' || c == '[') ++depth;
      if (c == ')' || c == ']') --depth;
      if (depth <= 0 && (c == ',' || (c == ' ' && !is_operator(i - 1) && !is_operator(i + 1)))) {
        requests.emplace_back();
      } else {
        requests.back() += c;
      }
    }
  }
  std::erase(requests, "");
  return requests;
}

NamedFormula split_name(std::string_view request) {
  const size_t equals = request.find('=');
  if (equals == std::string_view::npos || request.substr(equals).starts_with("==")) return {{}, request};
  const std::string_view name = trimmed(request.substr(0, equals));
  return is_name(name) ? NamedFormula{name, request.substr(equals + 1)} : NamedFormula{{}, request};
}

bool has_wildcard(std::string_view text) { return text.find_first_of("*?") != std::string_view::npos; }

bool matches_pattern(std::string_view pattern, const std::string& name) {
  std::string escaped;
  for (const char c : pattern) {
    if (c == '[' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return fnmatch(escaped.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace aqlprof::metrics
