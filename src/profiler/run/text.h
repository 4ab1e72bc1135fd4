// Words, numbers and truth values as people type them. Errors are std::invalid_argument.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/metrics/text.h"

namespace aqlprof::run {

using metrics::in_quotes;
using metrics::lower_case;

std::string_view trimmed(std::string_view text);

// Splits at white space, commas and semicolons.
std::vector<std::string> split_words(std::string_view text);

// Decimal, or hexadecimal after 0x.
uint64_t parse_number(std::string_view text, uint64_t least = 0,
                      uint64_t most = std::numeric_limits<uint32_t>::max());

// A number of bytes, which may end in K, M or G (KB, KiB...), all powers of 1024.
uint64_t parse_size(std::string_view text);

bool parse_truth(std::string_view text);

// One line on stderr.
void notice(const std::string& message);

}  // namespace aqlprof::run
