#include "simulator/gpu/trace_unit.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "simulator/gpu/memory.h"

namespace aqlprof::sim::gpu {

void TraceUnit::set_tracing(bool on) {
  if (on == status_.tracing) return;
  host_is_copying_ = false;
  if (!on) {
    tokens_.pad_line();
    advance();
    if (stalled()) overflow();
    status_.tracing = false;
    return;
  }
  // On gfx9 and gfx12 it is for the commands to rewind the pointer.
  const bool rewinds = plan_.generation() == Generation::kGfx10 || plan_.generation() == Generation::kGfx11;
  status_ = {.tracing = true, .offset = rewinds ? 0 : status_.offset};
  use_buffer(0);
  tokens_.clear();
  tokens_.header(settings_.detailed, std::countr_zero(settings_.detailed_simds) % kSimds,
                 settings_.double_buffered, settings_.barrier_wait_tokens);
}

void TraceUnit::use_buffer(uint32_t buffer) {
  const auto [address, size] = settings_.buffers[buffer];
  if (size == 0) throw Fault("the trace buffer has size 0");
  mapped(host_, address, size, "the trace buffer");
  status_.buffer = buffer;
  status_.address = address;
  // From gfx10 on, the pointer of a single buffer stops one line short of the end.
  const bool stops_short = plan_.generation() != Generation::kGfx9 && !settings_.double_buffered;
  capacity_ = size - (stops_short ? kTraceLine : 0);
}

void TraceUnit::rearm(uint32_t buffer) {
  if (status_.full_buffer != buffer || status_.overflowed) return;
  status_.full_buffer.reset();
  host_is_copying_ = true;
}

const TraceStatus& TraceUnit::poll() {
  host_is_copying_ = false;
  advance();
  return status_;
}

bool TraceUnit::sees_waves() const {
  return status_.tracing && settings_.compute_waves &&
         (settings_.wave_tokens || settings_.wants_instructions());
}

void TraceUnit::run_waves(std::unique_ptr<WaveSource> waves) {
  if (waves) waiting_.push_back(std::move(waves));
  advance();
}

void TraceUnit::mark(uint32_t address, uint32_t value) {
  if (!status_.tracing || !settings_.register_tokens) return;
  tokens_.register_write(address, value);
  advance();
}

void TraceUnit::overflow() {
  status_.overflowed = true;
  status_.full_buffer = status_.full_buffer.value_or(status_.buffer);
  status_.dropped += tokens_.lines().size() / kTraceLine;
  for (const auto& waves : waiting_) status_.dropped += waves->left();
  waiting_.clear();
  tokens_.clear();
}

// Tokens are made only as they are needed, so that a huge dispatch costs no more than its buffers hold.
void TraceUnit::advance() {
  if (status_.overflowed) return overflow();
  while (write_lines() && !waiting_.empty()) {
    if (!waiting_.front()->write(tokens_, settings_)) return overflow();
    if (waiting_.front()->left() == 0) waiting_.pop_front();
    if (waiting_.empty()) tokens_.pad_line();
  }
}

// False if there was no room for all of them.
bool TraceUnit::write_lines() {
  while (!tokens_.lines().empty()) {
    if (status_.offset >= capacity_ && !switch_buffers()) return false;
    const size_t size = std::min<uint64_t>(tokens_.lines().size(), capacity_ - status_.offset);
    std::memcpy(mapped(host_, status_.address + status_.offset, size, "the trace buffer"),
                tokens_.lines().data(), size);
    tokens_.take(size);
    status_.offset += size;
  }
  return true;
}

bool TraceUnit::switch_buffers() {
  if (!settings_.double_buffered) overflow();
  if (status_.full_buffer || host_is_copying_) return false;
  status_.full_buffer = status_.buffer;
  status_.offset = 0;
  use_buffer(plan_.generation() == Generation::kGfx9 ? 0 : 1 - status_.buffer);
  return true;
}

}  // namespace aqlprof::sim::gpu
