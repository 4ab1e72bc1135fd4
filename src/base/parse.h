// Numbers and truth values as people type them. Errors are std::invalid_argument.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace aqlprof {

// Decimal, or hexadecimal after 0x. Empty for anything else, and above `most`.
std::optional<uint64_t> whole_number(std::string_view text,
                                     uint64_t most = std::numeric_limits<uint64_t>::max());

uint64_t parse_number(std::string_view text, uint64_t least = 0,
                      uint64_t most = std::numeric_limits<uint32_t>::max());

// A number of bytes, which may end in K, M or G (KB, KiB...), all powers of 1024.
uint64_t parse_size(std::string_view text);

bool parse_truth(std::string_view text);

}  // namespace aqlprof
