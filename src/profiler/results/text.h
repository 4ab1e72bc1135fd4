// Users' text and numbers, in the form that each kind of output needs. Bytes that are not UTF-8 become \xNN.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aqlprof::report {

std::string valid_utf8(std::string_view text);

// In quotes. An apostrophe goes before text that a spreadsheet would run as a formula.
std::string csv_string(std::string_view text);

// In quotes, and safe inside an HTML script element.
std::string json_string(std::string_view text);

// Exact; null if the value is undefined.
std::string json_number(double value);

// Control characters become \xNN too, so that the text cannot steer a terminal.
std::string terminal_text(std::string_view text);

// For valid UTF-8. Both count characters, and the second cuts from the middle.
size_t text_width(std::string_view text);
std::string elided(std::string_view text, size_t width);

// As it would be typed in a shell.
std::string command_line(const std::vector<std::string>& command);

// For people: "1 dispatch" or "2 dispatches"; four digits or all the whole ones; "12.5 us".
std::string counted(uint64_t count, std::string_view one, std::string_view many);
std::string readable_number(double value);
std::string readable_time(double nanoseconds);

}  // namespace aqlprof::report
