#include "profiler/decode/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "profiler/decode/header.h"

namespace aqlprof::decode {
namespace {

// About one random token in fifteen is impossible, so noise does not yield this many good ones in a row.
constexpr std::uint32_t kTokensToRegainStep = 256;

// Days on any GPU. No sum of times below it can overflow.
constexpr std::uint64_t kLatestTime = std::uint64_t{1} << 50;

constexpr std::uint64_t kBlockNibbles = 2 * 32;  // a GPU writes whole blocks
constexpr auto kImmediateClass = static_cast<std::size_t>(InstructionClass::kImmediate);

Place place_in(const PlaceFields& fields, std::uint64_t word) {
  const auto get = [word](Field field) { return static_cast<std::uint32_t>(field.of(word)); };
  return {get(fields.sa), get(fields.sa) << fields.cu.width | get(fields.cu), get(fields.simd),
          get(fields.slot)};
}

// A run of padding counts as one token.
std::uint64_t length_of(const Token& token, std::uint64_t head) {
  if (token.action == Action::kPadding) return std::countr_zero(head | std::uint64_t{1} << 60) / 4;
  if (token.action == Action::kWaveStartWithTail) return token.nibbles + 2 * kHasTail.of(head);
  return token.nibbles;
}

}  // namespace

inline std::uint64_t Window::head(std::uint64_t position) const {
  return load_word(data + (position - begin) / 2) >> (position % 2 * 4);
}

inline std::uint64_t Window::word(std::uint64_t position) const {
  return head(position) | head(position + 15) << 60;
}

Scanner::Scanner(Generation generation, std::size_t header_bytes, Listener& listener, Summary& summary,
                 StepReader* steps)
    : generation_(generation),
      layout_(layout_of(generation)),
      first_block_(generation == Generation::kGfx9 ? 2 * header_bytes : 0),
      listener_(listener),
      summary_(summary),
      steps_(steps),
      waves_(listener, summary),
      markers_(listener, summary),
      position_(2 * header_bytes) {}

void Scanner::scan(const Window& window, std::uint64_t stop) {
  do {
    skip_damage(window, stop);
    steps_ != nullptr ? read_tokens<true>(window, stop) : read_tokens<false>(window, stop);
  } while (position_ < stop && tokens_to_skip_ != 0);
}

// The hot loop. Most tokens need no branch, and its state stays in registers.
template <bool kReadsSteps>
void Scanner::read_tokens(const Window& window, std::uint64_t stop) {
  const Window local = window;
  const Layout& layout = layout_;
  std::uint64_t position = position_;
  std::uint64_t time = time_;
  while (position < stop) {
    const std::uint64_t head = local.head(position);
    const Token& token = layout.tokens[head & 0xFF];
    if (!token.acts(head) && position + token.nibbles <= local.end) [[likely]] {
      ++instructions_[layout.classes[token.class_index(head)]];
      time += token.cycles(head);
      if constexpr (kReadsSteps) steps_->token(local.word(position), time);
      position += token.nibbles;
      continue;
    }
    if (token.action == Action::kPadding) {
      position = std::min(position + length_of(token, head), local.end);
      continue;
    }

    position_ = position;
    time_ = time;
    if (position + length_of(token, head) > local.end) return;
    position_ += length_of(token, head);
    act(token, window, position);
    if (tokens_to_skip_ != 0) return;
    position = position_;
    time = time_;
  }
  position_ = position;
  time_ = time;
}

void Scanner::skip_damage(const Window& window, std::uint64_t stop) {
  while (position_ < stop && tokens_to_skip_ != 0) {
    const std::uint64_t word = window.word(position_);
    const Token& token = layout_.tokens[word & 0xFF];
    tokens_to_skip_ = fault_in(token, word) == nullptr ? tokens_to_skip_ - 1 : kTokensToRegainStep;
    position_ = std::min(position_ + length_of(token, word), window.end);
  }
}

inline const char* Scanner::fault_in(const Token& token, std::uint64_t word) const {
  // Traces that were joined into one file have a header each.
  const auto is_our_header = [&] {
    const std::optional<Header> header = parse_header(word);
    return header && header->generation == generation_;
  };
  switch (token.action) {
    case Action::kUndefined:
      return "no token begins with these bits";
    case Action::kHeader:
      return is_our_header() ? nullptr : "a header of another generation";
    case Action::kWaveStart:
    case Action::kWaveEnd: {
      const PlaceFields& fields = token.action == Action::kWaveEnd ? layout_.end : layout_.start;
      return fields.slot.of(word) < layout_.slots ? nullptr : "a wave in a slot that no SIMD has";
    }
    case Action::kTime:
      return layout_.time.is_step(word) && time_ + layout_.time.value.of(word) > kLatestTime
                 ? "a step of the clock that is longer than any trace"
                 : nullptr;
    case Action::kGfx9Clock:
      return kGfx9ClockReserved.of(word) == 0 || is_our_header() ? nullptr
                                                                 : "a timestamp with reserved bits set";
    default:
      return nullptr;
  }
}

inline void Scanner::act(const Token& token, const Window& window, std::uint64_t position) {
  const std::uint64_t word = window.word(position);
  if (const char* fault = fault_in(token, word)) {
    return lose_step(position, fmt::format("{} ({:#06x})", fault, word & 0xFFFF));
  }
  time_ += token.cycles(word);
  if (steps_ != nullptr) steps_->token(word, time_);

  switch (token.action) {
    case Action::kWaveStart:
    case Action::kWaveStartWithTail:
      start_wave(word);
      break;
    case Action::kWaveEnd:
      waves_.end(place_in(layout_.end, word), time_);
      if (steps_ != nullptr) steps_->end(place_in(layout_.end, word), time_);
      break;
    case Action::kHeader:
      if (steps_ != nullptr) steps_->header(word);
      break;
    case Action::kCounters:
      read_counters(word);
      break;
    case Action::kImmediates:
      instructions_[kImmediateClass] += std::popcount(kImmediateSlots.of(word));
      break;
    case Action::kIssue: {
      // State 3 is an immediate instruction. Every other instruction also has a token of its own.
      const std::uint64_t states = kIssueStates.of(word);
      instructions_[kImmediateClass] += std::popcount(states & states >> 1 & kIssueOddStates);
      break;
    }
    case Action::kRegister:
      markers_.write(kRegisterAddress.of(word), kRegisterValue.of(word), time_);
      break;
    case Action::kTime:
      read_time(word, position);
      break;
    case Action::kGfx9Status:
      if (kGfx9ClockStopped(word)) find_gfx9_clock(window);
      [[fallthrough]];
    case Action::kStatus:
      if (layout_.status_is_loss(word)) lose_data(position);
      break;
    case Action::kGfx9Clock:
      if (kGfx9ClockReserved.of(word) != 0) {  // the prefix of a further trace
        first_block_ = position_;
        if (steps_ != nullptr) steps_->header(word);
      }
      set_gfx9_clock(word);
      break;
    default:
      break;
  }
}

void Scanner::start_wave(std::uint64_t word) {
  const Place place = place_in(layout_.start, word);
  const std::uint64_t code = layout_.context_switch.code.of(word);
  const bool is_switch = code >= layout_.context_switch.first && code <= layout_.context_switch.last;
  if (!is_switch || !waves_.is_running(place)) {
    waves_.start(place, time_);
    if (steps_ != nullptr) steps_->start(place, word, time_);
  }
  if (is_switch && steps_ != nullptr) steps_->switch_context(place, time_);
}

void Scanner::read_counters(std::uint64_t word) {
  const auto get = [word](int low, int high) { return static_cast<std::uint32_t>(bits(low, high).of(word)); };
  ++summary_.counter_samples;
  listener_.counters({time_,
                      place_in(layout_.start, word).cu,
                      4 * get(10, 11),
                      {get(12, 24), get(25, 37), get(38, 50), get(51, 63)}});
}

void Scanner::read_time(std::uint64_t word, std::uint64_t position) {
  const TimeFields& fields = layout_.time;
  if (fields.is_step(word)) time_ += fields.value.of(word);
  if (fields.is_real_time(word)) markers_.emit({MarkerKind::kRealTime, time_, fields.value.of(word)});
  if (fields.is_loss(word)) lose_data(position);
}

void Scanner::find_gfx9_clock(const Window& window) {
  constexpr std::uint64_t kClockNibbles = 16;
  const std::uint64_t end = std::min(position_ + 2 * kLookahead - kClockNibbles, window.end);
  for (std::uint64_t ahead = position_; ahead + kClockNibbles <= end;) {
    const std::uint64_t word = window.word(ahead);
    const Token& token = layout_.tokens[word & 0xFF];
    if (token.action == Action::kGfx9Clock) return set_gfx9_clock(word);
    if (kGfx9ClockStopped(word)) return;
    ahead += token.nibbles;
  }
}

// Only ever moves forward, so a timestamp that was found by looking ahead does nothing when it is reached.
void Scanner::set_gfx9_clock(std::uint64_t word) {
  if (kGfx9ClockReserved.of(word) != 0) return clock_origin_.reset();
  const std::uint64_t clock = kGfx9ClockValue.of(word);
  if (!clock_origin_) clock_origin_ = clock - time_;
  const std::uint64_t step = (clock - *clock_origin_ - time_) & kGfx9ClockValue.mask();
  if (step < kGfx9ClockValue.mask() / 2 && time_ + step <= kLatestTime) time_ += step / 4 * 4;
}

void Scanner::lose_data(std::uint64_t position) {
  markers_.interrupt();
  if (steps_ != nullptr) steps_->gap(time_);
  notify(NoticeKind::kLostData, position, "the GPU dropped tokens, so waves and instructions may be missing");
}

void Scanner::lose_step(std::uint64_t position, const std::string& cause) {
  markers_.interrupt();
  waves_.abandon(time_);
  if (steps_ != nullptr) steps_->abandon();
  clock_origin_.reset();
  tokens_to_skip_ = kTokensToRegainStep;
  notify(NoticeKind::kCorrupt, position, cause);
}

void Scanner::finish(std::uint64_t end) {
  markers_.interrupt();
  // A GPU stops at the end of a block even in the middle of a token, so a cut token alone is no damage.
  if ((end - first_block_) % kBlockNibbles != 0) {
    notify(NoticeKind::kTruncated, position_,
           position_ < end ? "the data ends inside a token"
                           : "the data ends inside one of the 32-byte blocks that a GPU writes");
  } else if (waves_.running() != 0) {
    notify(NoticeKind::kTruncated, end,
           fmt::format("the data ends with {} of its waves running", waves_.running()));
  }
  waves_.abandon(time_);
  if (steps_ != nullptr) steps_->abandon();
  summary_.cycles = time_;
  std::copy_n(instructions_.begin(), summary_.instructions.size(), summary_.instructions.begin());
}

void Scanner::notify(NoticeKind kind, std::uint64_t position, std::string cause) {
  ++summary_.notices[static_cast<std::size_t>(kind)];
  listener_.notice({kind, position / 2, time_, std::move(cause)});
}

}  // namespace aqlprof::decode
