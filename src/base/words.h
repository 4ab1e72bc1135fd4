// Words as people type them: in any letter case, among blanks and separators, or misspelt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aqlprof {

std::string upper_case(std::string_view text);
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

// Splits at white space, commas and semicolons.
std::vector<std::string> split_words(std::string_view text);

// "; did you mean A, B or C?", from the candidates nearest to `name`. Empty if none is near.
std::string suggestion(std::string_view name, const std::vector<std::string_view>& candidates);

}  // namespace aqlprof
