#include "library/stream/descriptor.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::stream {
namespace {

constexpr uint32_t kDescriptorVersion = 1;

// Both are version 1.
struct EarlierHead {
  uint32_t version, global_lines, engine_lines, engines, arrays, xccs;
  uint64_t events;
};
struct LaterHead {
  uint32_t version, global_lines, engine_lines, engines, arrays, wgps, xccs, padding;
  uint64_t events;
};
static_assert(sizeof(LaterHead) == Descriptor::kMapOffset);

// The widths of the registers and of a packed place set these limits.
bool has_possible_counts(const Descriptor& found) {
  constexpr uint32_t kMost = 255;
  constexpr uint32_t kMostXccs = 8;
  return found.global_lines >= 1 && found.engines >= 1 && found.xccs >= 1 && found.xccs <= kMostXccs &&
         std::max({found.global_lines, found.engine_lines, found.engines, found.arrays, found.wgps}) <= kMost;
}

// Each entry needs a word of its own, beside the timestamp.
bool has_possible_map(const Descriptor& found) {
  std::vector<uint16_t> words;
  for (const uint16_t entry : found.map) {
    const bool global = (entry & kGlobal) != 0;
    const uint32_t position = entry & kPosition;
    const uint32_t last = position + ((entry & kWide) != 0 ? kWordsPerLine : 0);
    if (last >= kWordsPerLine * (global ? found.global_lines : found.engine_lines)) return false;
    if (global && (position < kTimestampWords || (entry & (kPerArray | kPerWgp)) != 0)) return false;
    words.push_back(entry & (kGlobal | kPosition));
  }
  std::ranges::sort(words);
  return std::ranges::adjacent_find(words) == words.end();
}

template <class Head>
std::optional<Descriptor> read_as(std::span<const std::byte> page) {
  Head head{};
  if (page.size() < sizeof head) return std::nullopt;
  std::memcpy(&head, page.data(), sizeof head);
  const size_t room = (std::min(page.size(), kDescriptorBytes) - sizeof head) / sizeof(uint16_t);
  if (head.events == 0 || head.events > room) return std::nullopt;

  Descriptor found{head.global_lines,
                   head.engine_lines,
                   head.engines,
                   head.arrays,
                   0,
                   head.xccs,
                   static_cast<uint32_t>(head.events),
                   std::vector<uint16_t>(room),
                   sizeof head};
  if constexpr (requires { head.wgps; }) found.wgps = head.wgps;
  if (!has_possible_counts(found)) return std::nullopt;
  std::memcpy(found.map.data(), page.data() + sizeof head, room * sizeof(uint16_t));

  size_t entries = 0;
  for (uint32_t event = 0; event < found.events; ++event) {
    const uint32_t copies = found.arrays_of(found.map[event]) * found.wgps_of(found.map[event]);
    if (copies == 0) return std::nullopt;
    entries += copies;
  }
  if (entries > room) return std::nullopt;
  found.map.resize(entries);
  // A further copy is read with the width of its event.
  for (uint32_t event = 0, next = found.events; event < found.events; ++event) {
    const uint16_t first = found.map[event];
    for (uint32_t copy = 1; copy < found.arrays_of(first) * found.wgps_of(first); ++copy, ++next) {
      found.map[next] = (found.map[next] & kPosition) | (first & ~kPosition);
    }
  }
  return has_possible_map(found) ? std::optional(found) : std::nullopt;
}

// Only this tells the layouts apart. An earlier page is of gfx9, uses the engines' first word before any
// other, and has zeros after its map.
bool is_as_earlier_ones_are(const Descriptor& found, std::span<const std::byte> page) {
  const uint16_t first = std::ranges::min(found.map);
  const auto rest = page.first(std::min(page.size(), kDescriptorBytes))
                        .subspan(found.map_offset + found.map.size() * sizeof(uint16_t));
  return found.arrays == 0 && (first == 0 || (first & kGlobal) != 0) &&
         std::ranges::all_of(rest, [](std::byte byte) { return byte == std::byte{0}; });
}

}  // namespace

void write_descriptor(const Descriptor& descriptor, void* page) {
  const LaterHead head{
      kDescriptorVersion, descriptor.global_lines, descriptor.engine_lines, descriptor.engines,
      descriptor.arrays,  descriptor.wgps,         descriptor.xccs,         0,
      descriptor.events};
  std::memset(page, 0, kDescriptorBytes);
  std::memcpy(page, &head, sizeof head);
  std::memcpy(static_cast<std::byte*>(page) + sizeof head, descriptor.map.data(),
              descriptor.map.size() * sizeof(uint16_t));
}

Descriptor read_descriptor(std::span<const std::byte> page) {
  uint32_t version = 0;
  if (page.size() >= sizeof version) std::memcpy(&version, page.data(), sizeof version);
  if (version != kDescriptorVersion) {
    throw std::invalid_argument(
        text("the stream's descriptor has version ", version, ", and only 1 is known"));
  }
  if (auto earlier = read_as<EarlierHead>(page); earlier && is_as_earlier_ones_are(*earlier, page))
    return *earlier;
  if (auto later = read_as<LaterHead>(page)) return *later;
  throw std::invalid_argument("the stream's descriptor is damaged or cut short");
}

}  // namespace aqlprof::stream
