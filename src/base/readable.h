// Numbers, names and notices for people to read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace aqlprof {

// For valid UTF-8. Both count characters, and the second cuts from the middle.
size_t text_width(std::string_view text);
std::string elided(std::string_view text, size_t width);

// "1 dispatch" or "2 dispatches"; "1,234.5"; four digits or all the whole ones; "12.5 us"; "1.50 MiB".
std::string counted(uint64_t count, std::string_view one, std::string_view many);
std::string grouped_digits(double value, int decimals = 0);
std::string readable_number(double value);
std::string readable_time(double nanoseconds);
std::string readable_size(double bytes);

// "aqlprof: MESSAGE" on stderr.
void notice(const std::string& message);

}  // namespace aqlprof
