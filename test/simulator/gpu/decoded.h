// What the project's decoder finds in a simulated trace.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "profiler/decode/decoder.h"

namespace aqlprof::sim::gpu {

struct Decoded : decode::Listener {
  Decoded(const std::string& target, std::span<const uint8_t> bytes) {
    decode::Decoder decoder(*this, decode::generation_of(target));
    decoder.feed(bytes);
    summary = decoder.finish();
  }

  void wave(const decode::Wave& found) override { waves.push_back(found); }
  void marker(const decode::Marker& found) override { markers.push_back(found); }
  void notice(const decode::Notice& found) override { damage += found.cause + "; "; }

  uint64_t instructions(decode::InstructionClass kind) const {
    return summary.instructions[static_cast<size_t>(kind)];
  }

  std::vector<decode::Wave> waves;
  std::vector<decode::Marker> markers;
  std::string damage;
  decode::Summary summary;
};

}  // namespace aqlprof::sim::gpu
