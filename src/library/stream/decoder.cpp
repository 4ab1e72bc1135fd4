#include "library/stream/decoder.h"

#include <stdexcept>

#include "library/hw/message.h"

namespace aqlprof::stream {

Decoder::Decoder(const Descriptor& descriptor) : sample_bytes_(descriptor.sample_bytes()) {
  const auto add = [&](uint32_t event, uint16_t entry, uint32_t first_line, int place) {
    const bool wide = (entry & kWide) != 0;
    const uint32_t low = 2 * (first_line * kWordsPerLine + (entry & kPosition));
    columns_.push_back(
        {low, wide ? low + 2 * kWordsPerLine : low, wide ? UINT32_MAX : UINT16_MAX, event, place});
  };
  size_t further = descriptor.events;
  for (uint32_t event = 0; event < descriptor.events; ++event) {
    const uint16_t first = descriptor.map[event];
    if ((first & kGlobal) != 0) {
      add(event, first, 0, kGlobalPlace);
      continue;
    }
    const uint32_t wgps = descriptor.wgps_of(first);
    const uint32_t copies = descriptor.arrays_of(first) * wgps;
    for (uint32_t engine = 0; engine < descriptor.engines; ++engine) {
      for (uint32_t copy = 0; copy < copies; ++copy) {
        add(event, copy == 0 ? first : descriptor.map[further + copy - 1],
            descriptor.global_lines + engine * descriptor.engine_lines,
            static_cast<int>(copy % wgps << kWgpShift | copy / wgps << kArrayShift | engine));
      }
    }
    further += copies - 1;
  }
}

void Decoder::copy_values(std::span<const std::byte> data, uint64_t* to) const {
  for (; data.size() >= sample_bytes_; data = data.subspan(sample_bytes_)) {
    *to++ = load<uint64_t>(data.data());
    for_each(data.first(sample_bytes_), [&](uint64_t, uint64_t value, uint32_t, int) { *to++ = value; });
  }
  if (!data.empty()) refuse_part(data.size());
}

void Decoder::refuse_part(size_t bytes) const {
  throw std::invalid_argument(text("the stream ends with ", bytes, " bytes of a sample of ", sample_bytes_));
}

}  // namespace aqlprof::stream
