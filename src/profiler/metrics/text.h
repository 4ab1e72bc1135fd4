// Users' text in look-ups and messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aqlprof::metrics {

std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);

// On one line, with no control characters: safe on a terminal.
std::string printable(std::string_view text);

// Printable, cut short if long, and in quotes.
std::string in_quotes(std::string_view text);

// "; did you mean A, B or C?", from the candidates nearest to `name`. Empty if none is near.
std::string suggestion(std::string_view name, const std::vector<std::string_view>& candidates);

}  // namespace aqlprof::metrics
