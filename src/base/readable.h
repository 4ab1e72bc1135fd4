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

// "1 dispatch" or "2 dispatches"; four digits or all the whole ones; "12.5 us".
std::string counted(uint64_t count, std::string_view one, std::string_view many);
std::string readable_number(double value);
std::string readable_time(double nanoseconds);

// "aqlprof: MESSAGE" on stderr.
void notice(const std::string& message);

}  // namespace aqlprof
