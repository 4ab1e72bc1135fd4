// The first eight bytes of a trace: the library's prefix on gfx9, and a token from the GPU on later chips.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "profiler/decode/records.h"

namespace aqlprof::decode {

inline constexpr std::size_t kHeaderBytes = 8;

struct Header {
  std::uint32_t version;
  std::optional<Generation> generation;  // none if the version is unknown
  std::optional<std::uint32_t> engine;
};

std::optional<Header> parse_header(std::uint64_t word);

inline std::uint64_t load_word(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace aqlprof::decode
