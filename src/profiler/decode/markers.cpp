#include "profiler/decode/markers.h"

#include <algorithm>
#include <utility>

#include "profiler/decode/layout.h"

namespace aqlprof::decode {
namespace {

constexpr std::uint32_t kMarkerRegister = 2;
constexpr std::uint32_t kClockRegister = 3;
constexpr std::uint32_t kSignatureWord = 0x434F5200;
constexpr std::uint32_t kVersionWord = 524801;

constexpr Field kMarkerOpcode = bits(0, 7);
constexpr Field kMarkerType = bits(8, 11);
constexpr Field kMarkerData = bits(12, 31);
enum MarkerOpcode : std::uint32_t { kPair = 4, kClockSample, kAgentInfo };
enum AgentInfo : std::uint32_t { kFrequencyInKhz, kIntervalInCycles };
enum Channel : std::uint32_t { kTail, kSizeLow, kAddressLow, kAddressHigh, kSizeHigh, kIdLow, kIdHigh };
constexpr std::size_t kLongestDescription = 6;  // pairs before the tail

constexpr Field kTailIsUnload = bit(0);
constexpr Field kTailFromStart = bit(1);
constexpr Field kTailId = bits(2, 31);

// Bounds the memory that a hostile trace can take.
constexpr std::size_t kMostLoadedCodeObjects = 1 << 18;

}  // namespace

void MarkerReader::emit(const Marker& marker) {
  ++summary_.markers[static_cast<std::size_t>(marker.kind)];
  listener_.marker(marker);
}

void MarkerReader::interrupt() {
  release_held();
  open_channel_.reset();
  clock_words_.clear();
}

void MarkerReader::user_data(std::uint32_t number, std::uint32_t word, std::uint64_t time) {
  if (number == kMarkerRegister && read_marker_word(word, time)) return;
  if (number == kClockRegister && read_clock_word(word, time)) return;
  emit({.kind = MarkerKind::kUserData, .time = time, .value = word, .channel = number});
}

bool MarkerReader::read_marker_word(std::uint32_t word, std::uint64_t time) {
  if (const auto channel = std::exchange(open_channel_, std::nullopt)) {
    read_pair({.kind = MarkerKind::kUser, .time = time, .value = word, .channel = *channel});
    return true;
  }
  if (word == kSignatureWord) {
    has_signature_ = true;
    release_held();
    emit({MarkerKind::kSignature, time});
    return true;
  }
  // Other profilers use the same registers in other ways.
  if (!has_signature_) return false;

  const std::uint64_t opcode = kMarkerOpcode.of(word), type = kMarkerType.of(word),
                      data = kMarkerData.of(word);
  if (opcode == kPair && data == 0) {
    open_channel_ = type;
  } else if (opcode == kAgentInfo && type == kFrequencyInKhz) {
    emit({MarkerKind::kClockFrequency, time, data * 1000});
  } else if (opcode == kAgentInfo && type == kIntervalInCycles) {
    emit({MarkerKind::kCounterInterval, time, data});
  } else {
    return word == kVersionWord;
  }
  return true;
}

// A header, both halves of an earlier sample, then the low half of the clock as it is now.
bool MarkerReader::read_clock_word(std::uint32_t word, std::uint64_t time) {
  if (!has_signature_ || (clock_words_.empty() && word != kClockSample)) return false;
  clock_words_.push_back(word);
  if (clock_words_.size() == 4) {
    const std::uint64_t earlier = clock_words_[1] | std::uint64_t{clock_words_[2]} << 32;
    const std::uint32_t elapsed = word - clock_words_[1];
    clock_words_.clear();
    emit({MarkerKind::kRealTime, time, earlier + elapsed});
  }
  return true;
}

// User markers and code objects share one form, so only a complete description counts as a code object.
void MarkerReader::read_pair(const Marker& pair) {
  if (pair.channel == kTail) {
    const Marker marker = code_object(pair).value_or(pair);
    release_held();
    return emit(marker);
  }
  if (held_.size() == kLongestDescription) {
    emit(held_.front());
    held_.erase(held_.begin());
  }
  held_.push_back(pair);
}

std::optional<Marker> MarkerReader::code_object(const Marker& tail) {
  const bool is_unload = kTailIsUnload.of(tail.value) != 0;
  const bool has_long_id = kTailId.of(tail.value) == 0 && held_ends_with({kIdLow, kIdHigh});
  const std::uint64_t id = has_long_id ? take_held_value() : kTailId.of(tail.value);

  if (is_unload) {
    if (loaded_.erase(id) == 0 && !has_long_id) return {};
    return Marker{MarkerKind::kCodeObjectUnload, tail.time, id};
  }
  Marker load{.kind = MarkerKind::kCodeObjectLoad,
              .time = tail.time,
              .value = id,
              .from_start = kTailFromStart.of(tail.value) != 0};
  if (held_ends_with({kAddressLow, kAddressHigh, kSizeLow, kSizeHigh})) {
    load.size = take_held_value();
    load.address = take_held_value();
  } else if (!has_long_id) {
    return {};
  }
  if (loaded_.size() < kMostLoadedCodeObjects) loaded_.insert(id);
  return load;
}

bool MarkerReader::held_ends_with(std::initializer_list<std::uint32_t> channels) const {
  return held_.size() >= channels.size() &&
         std::equal(channels.begin(), channels.end(), held_.end() - std::ssize(channels),
                    [](std::uint32_t channel, const Marker& pair) { return pair.channel == channel; });
}

// The last two pairs, as the halves of one number.
std::uint64_t MarkerReader::take_held_value() {
  const auto low = held_.end() - 2;
  const std::uint64_t value = low[0].value | low[1].value << 32;
  held_.erase(low, held_.end());
  return value;
}

void MarkerReader::release_held() {
  for (const Marker& pair : held_) emit(pair);
  held_.clear();
}

}  // namespace aqlprof::decode
