#include "simulator/model/engine_trace.h"

#include <algorithm>
#include <span>

namespace aqlprof::sim::model {
namespace {

// A dispatch is traced before the host can take any of it, so these bound the memory that it needs.
constexpr uint64_t kMostStreamed = uint64_t{256} << 20;
constexpr size_t kMostUnsorted = size_t{4} << 20;

constexpr uint32_t kCountersPerToken = 4;

class RecordedWaves final : public gpu::WaveSource {
 public:
  RecordedWaves(gpu::TokenStream stream, bool whole) : stream_(std::move(stream)), whole_(whole) {}

  uint64_t left() const override { return rest_.size() / gpu::kTraceLine + (whole_ ? 0 : 1); }

  bool write(gpu::TokenStream& tokens, const gpu::TraceSettings& /*settings*/) override {
    if (rest_.empty()) return whole_;
    const size_t size = std::min<size_t>(rest_.size(), 128 * gpu::kTraceLine);
    tokens.append(rest_.first(size));
    rest_ = rest_.subspan(size);
    return true;
  }

 private:
  gpu::TokenStream stream_;
  std::span<const uint8_t> rest_ = stream_.lines();
  bool whole_;
};

}  // namespace

EngineTrace::EngineTrace(const Layout& layout, const gpu::Place& engine, gpu::TraceSettings settings)
    : engine_(engine),
      settings_(std::move(settings)),
      room_(settings_.double_buffered ? kMostStreamed : settings_.buffers[0].size),
      stream_(layout.plan().target()) {
  for (const uint32_t event : settings_.sampling.events)
    sampled_.push_back(find_event(layout.plan().target(), "SQ", event));
  sampled_.resize((sampled_.size() + kCountersPerToken - 1) / kCountersPerToken * kCountersPerToken);
  // The unit visits the CUs in turn, and takes a cycle for each counter.
  interval_ = (1 + layout.plan().processors(engine).size()) * sampled_.size() * (settings_.sampling.rate + 1);

  stream_.set_time(0);
  if (settings_.register_tokens) stream_.program(layout.entry());
}

void EngineTrace::add(Token token) {
  if (tokens_.size() == kMostUnsorted) lose_after(token.time - std::min<uint64_t>(token.time, 1));
  if (tokens_.size() == kMostUnsorted || token.time > lost_after_.value_or(UINT64_MAX)) return;
  token.order = added_++;
  tokens_.push(token);
}

// A slot's last wave ends before its next starts, and a wave's instructions lie in between.
void EngineTrace::wave(uint64_t start, uint64_t end, const gpu::WaveSlot& slot) {
  has_waves_ = true;
  if (!settings_.wave_tokens) return;
  add({.time = start, .slot = slot, .kind = Token::kStart});
  add({.time = end, .slot = slot, .kind = Token::kEnd});
}

void EngineTrace::stall(uint64_t time, const gpu::WaveSlot& slot, gpu::Instruction instruction) {
  if (settings_.wants(instruction)) add({.time = time, .slot = slot, .kind = Token::kStall});
}

void EngineTrace::instruction(uint64_t time, const gpu::WaveSlot& slot, gpu::Instruction instruction,
                              uint64_t target) {
  if (settings_.wants(instruction)) add({time, 0, target, slot, Token::kInstruction, instruction});
}

void EngineTrace::count(uint64_t start, uint64_t end, const gpu::Processor& cu, const Counts& counts) {
  if (sampled_.empty() || (settings_.sampled_cus >> cu.number & 1) == 0) return;
  Sample totals{};
  for (size_t at = 0; at < sampled_.size(); ++at) {
    const Event* event = sampled_[at];
    if (event == nullptr) continue;
    const bool is_time = event->stat == kElapsed || event->stat == kBusy;
    totals[at] =
        is_time ? end - start : counts[event->stat] / divisor(event->reading, gpu::Generation::kGfx9);
  }

  Sample given{};
  for (uint64_t from = start / interval_ * interval_; from < end; from += interval_) {
    if (samples_.size() >= kMostUnsorted) return lose_after(from);
    // Each CU has its own moment in the interval.
    Sample& sample = samples_[{from + interval_ + kCountersPerToken * cu.number, cu.number}];
    const double done = 1.0 * (std::min(from + interval_, end) - start) / (end - start);
    for (size_t at = 0; at < sampled_.size(); ++at) {
      const auto due = static_cast<uint64_t>(totals[at] * done);
      sample[at] += due - std::exchange(given[at], due);
    }
  }
}

void EngineTrace::lose_after(uint64_t time) { lost_after_ = std::min(time, lost_after_.value_or(time)); }

void EngineTrace::write(const Token& token) {
  stream_.set_time(token.time);
  switch (token.kind) {
    case Token::kStart:
      return stream_.wave_start(token.slot);
    case Token::kEnd:
      return stream_.wave_end(token.slot);
    case Token::kStall:
      return stream_.stall(token.slot);
    case Token::kInstruction:
      stream_.instruction(token.slot, token.instruction);
      if (token.instruction == gpu::Instruction::kJump) stream_.new_pc(token.slot, token.target);
  }
}

void EngineTrace::write_sample(uint64_t time, uint32_t cu, const Sample& sample) {
  stream_.set_time(time);
  for (size_t first = 0; first < sampled_.size(); first += kCountersPerToken) {
    std::array<uint64_t, kCountersPerToken> values{};
    for (size_t at = 0; at < values.size(); ++at) {
      const Event* event = sampled_[first + at];
      values[at] = sample[first + at];
      if (event == nullptr) continue;
      if (event->reading == kLevel) values[at] /= interval_;
      if (event->stat == kElapsed || event->stat == kBusy) values[at] = std::min(values[at], interval_);
    }
    stream_.sample(cu, first / kCountersPerToken, values);
  }
}

bool EngineTrace::advance_to(uint64_t time) {
  const uint64_t until = lost_after_ ? std::min(time, *lost_after_ + 1) : time;
  while (!is_full()) {
    const uint64_t token_time = tokens_.empty() ? UINT64_MAX : tokens_.top().time;
    const uint64_t sample_time = samples_.empty() ? UINT64_MAX : samples_.begin()->first.first;
    if (std::min(token_time, sample_time) >= until) return until == time;
    if (token_time <= sample_time) {
      write(tokens_.top());
      tokens_.pop();
    } else {
      write_sample(sample_time, samples_.begin()->first.second, samples_.begin()->second);
      samples_.erase(samples_.begin());
    }
  }
  return false;
}

std::unique_ptr<gpu::WaveSource> EngineTrace::finish() {
  if (!std::exchange(has_waves_, false)) return nullptr;
  const bool whole = advance_to(UINT64_MAX);
  stream_.pad_line();
  return std::make_unique<RecordedWaves>(std::move(stream_), whole);
}

}  // namespace aqlprof::sim::model
