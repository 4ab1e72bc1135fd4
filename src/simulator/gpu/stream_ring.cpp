#include "simulator/gpu/stream_ring.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace aqlprof::sim::gpu {
namespace {

uint64_t bytes_per_sample(const Burst& burst) { return burst.sample_words * sizeof(uint16_t); }

void make_sample(const Burst& burst, uint64_t number, std::span<uint16_t> words) {
  std::ranges::fill(words, 0);
  uint64_t tick =
      burst.start_tick + static_cast<uint64_t>(static_cast<double>(number + 1) * burst.ticks_per_sample);
  for (const uint32_t word : burst.timestamp_words) words[word] = std::exchange(tick, tick >> 16);
  for (const Burst::Count& count : burst.counts) {
    const uint64_t rest = count.total % burst.samples;
    const uint64_t value =
        count.total / burst.samples + rest * (number + 1) / burst.samples - rest * number / burst.samples;
    const uint64_t clamped = std::min<uint64_t>(value, count.part == Lane::kWhole ? UINT16_MAX : UINT32_MAX);
    words[count.word] = count.part == Lane::kHighHalf ? clamped >> 16 : clamped;
  }
}

}  // namespace

void StreamRing::add(Burst burst, uint64_t chances) {
  const uint64_t bytes = burst.samples * bytes_per_sample(burst);
  waiting_.push_back({std::move(burst), 0, bytes});
  bytes_ += bytes;
  chances_ = chances;
  if (chances_ == 0) overflow();
}

// The driver copies bytes, so a buffer may end inside a sample.
StreamRing::Taken StreamRing::take(std::span<std::byte> buffer) {
  uint32_t filled = 0;
  std::vector<uint16_t> words;
  while (!waiting_.empty() && filled < buffer.size()) {
    Waiting& first = waiting_.front();
    const uint64_t size = bytes_per_sample(first.burst);
    words.resize(first.burst.sample_words);
    make_sample(first.burst, first.next / size, words);
    const auto rest = std::as_bytes(std::span(words)).subspan(first.next % size);
    const size_t copied = std::min(rest.size(), buffer.size() - filled);
    std::memcpy(&buffer[filled], rest.data(), copied);
    filled += copied;
    first.next += copied;
    if (first.next == first.end) waiting_.pop_front();
  }
  bytes_ -= filled;
  if (is_overfull() && --chances_ == 0) overflow();
  return {filled, std::exchange(lost_data_, false)};
}

void StreamRing::overflow() {
  while (is_overfull()) {
    Waiting& last = waiting_.back();
    const uint64_t size = bytes_per_sample(last.burst);
    const uint64_t dropped = std::min((bytes_ - kBytes + size - 1) / size * size, last.end - last.next);
    last.end -= dropped;
    bytes_ -= dropped;
    if (last.next == last.end) waiting_.pop_back();
    lost_data_ = true;
  }
}

}  // namespace aqlprof::sim::gpu
