// The first byte chooses the generation, the size of the pieces, and whether to make the trace long.
#include <cstdlib>
#include <stdexcept>

#include "profiler/decode/traces.h"

namespace aqlprof::decode {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void check_consistency(const Findings& found, std::size_t size) {
  std::uint64_t last_end = 0;
  for (const Wave& wave : found.waves) {
    require(wave.start <= wave.end && last_end <= wave.end && wave.end <= found.summary.cycles);
    last_end = wave.end;
  }
  for (const Notice& notice : found.notices) require(notice.offset <= size && !notice.cause.empty());
  require(found.summary.bytes == size && found.summary.waves == found.waves.size());
  require(found.occupancy.empty() || found.occupancy.back().second == 0);
}

void decode_both_ways(std::uint8_t choices, std::span<const std::uint8_t> data) {
  std::optional<Generation> generation;
  if ((choices & 4) != 0) generation = kGenerations[choices & 3];
  Bytes bytes(data.begin(), data.end());
  // Only a trace of several KiB moves the decoder's window.
  while (choices >= 0xF0 && !data.empty() && bytes.size() < 20000)
    bytes.insert(bytes.end(), data.begin(), data.end());

  Findings whole;
  try {
    whole = decoded(bytes, generation);
  } catch (const std::runtime_error&) {
    return;  // not a trace of this generation
  }
  check_consistency(whole, bytes.size());
  require(decoded(bytes, generation, 1 + (choices >> 3) * 3) == whole);
}

}  // namespace
}  // namespace aqlprof::decode

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size != 0) aqlprof::decode::decode_both_ways(data[0], {data + 1, size - 1});
  return 0;
}
