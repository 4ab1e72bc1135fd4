// The layout of a stream's samples, and the page in which the ABI hands it to callers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace aqlprof::stream {

// A sample is lines of 16-bit words: the global segment's, then each engine's.
constexpr uint32_t kWordsPerLine = 16;
constexpr uint32_t kTimestampWords = 4;  // the first of the global segment
constexpr size_t kDescriptorBytes = 4096;

// An entry of the map has these above the word's position in its segment.
enum MapFlag : uint16_t {
  kPosition = 0x0FFF,
  kWide = 0x1000,  // 32 bits, whose high half is a line further on
  kPerWgp = 0x2000,
  kPerArray = 0x4000,
  kGlobal = 0x8000,
};

struct Descriptor {
  static constexpr uint32_t kMapOffset = 40;
  static constexpr size_t kMaxEntries = (kDescriptorBytes - kMapOffset) / sizeof(uint16_t);

  uint32_t global_lines = 0, engine_lines = 0;
  uint32_t engines = 0;           // in an XCC
  uint32_t arrays = 0, wgps = 0;  // 0 where no block has a copy in each
  uint32_t xccs = 0;
  uint32_t events = 0;
  // An entry for each event. Then, event by event, one for each further array and WGP, the WGP fastest.
  std::vector<uint16_t> map;
  uint32_t map_offset = kMapOffset;  // in the page that it was read from

  uint32_t sample_words() const { return kWordsPerLine * (global_lines + engines * engine_lines); }
  uint32_t sample_bytes() const { return sample_words() * sizeof(uint16_t); }
  uint32_t arrays_of(uint16_t entry) const { return (entry & kPerArray) != 0 ? arrays : 1; }
  uint32_t wgps_of(uint16_t entry) const { return (entry & kPerWgp) != 0 ? wgps : 1; }
};

// Fills `kDescriptorBytes`, in the later of AMD's two layouts.
void write_descriptor(const Descriptor& descriptor, void* page);
// Takes either layout. Throws unless every entry lies inside a sample.
Descriptor read_descriptor(std::span<const std::byte> page);

}  // namespace aqlprof::stream
