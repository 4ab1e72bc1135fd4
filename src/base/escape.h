// Users' text, in the form that keeps it text in each kind of output. Bytes that are not UTF-8 become \xNN.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aqlprof {

std::string valid_utf8(std::string_view text);

// In quotes. An apostrophe goes before text that a spreadsheet would run as a formula.
std::string csv_string(std::string_view text);

// In quotes, and safe inside an HTML script element.
std::string json_string(std::string_view text);

// Control characters become \xNN too, so that the text cannot steer a terminal.
std::string terminal_text(std::string_view text);

// For prose: each run of blanks and control characters becomes one space.
std::string one_line(std::string_view text);

// For messages: on one line, cut short if long, and in quotes.
std::string in_quotes(std::string_view text);

// A file's name as it is, or quoted and escaped if it holds anything that a terminal would act on.
std::string shown_path(std::string_view name);

// As it would be typed in a shell.
std::string command_line(const std::vector<std::string>& command);

}  // namespace aqlprof
