#include "profiler/decode/header.h"

#include "profiler/decode/layout.h"

namespace aqlprof::decode {

std::optional<Header> parse_header(std::uint64_t word) {
  constexpr std::uint64_t kHeaderTag = 0x11;
  const std::uint64_t tag = bits(0, 6).of(word);
  const auto version = static_cast<std::uint32_t>(bits(7, 12).of(word));

  if (version == 0) {
    const auto prefix_version = static_cast<std::uint32_t>(bits(13, 15).of(word));
    const bool is_prefix =
        (tag == kHeaderTag || tag == 0) && prefix_version >= 4 && bits(33, 63).of(word) == 0;
    if (!is_prefix) return {};
    if (prefix_version > 6) return Header{prefix_version};
    return Header{prefix_version, Generation::kGfx9, bits(26, 31).of(word)};
  }

  if (tag != kHeaderTag) return {};
  if (version <= 2) return Header{version, Generation::kGfx10};
  if (version == 3) return Header{version, Generation::kGfx11};
  if (version == 4) return Header{version, Generation::kGfx12};
  return Header{version};
}

}  // namespace aqlprof::decode
