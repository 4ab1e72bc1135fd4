#include "simulator/gpu/trace_unit.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "simulator/gpu/memory.h"

namespace aqlprof::sim::gpu {
namespace {

constexpr uint32_t kSimds = 4;
constexpr uint32_t kSlotsInUse = 8;  // every chip has at least these on each SIMD

// What every wave seems to execute.
constexpr std::array kProgram = {Instruction::kScalarLoad, Instruction::kScalarAlu,
                                 Instruction::kVectorAlu,  Instruction::kVectorLoad,
                                 Instruction::kVectorAlu,  Instruction::kVectorStore};

}  // namespace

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
                 settings_.double_buffered);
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

void TraceUnit::run_waves(uint64_t waves) {
  const bool any_tokens =
      settings_.wave_tokens || settings_.vector_alu_tokens || settings_.other_instruction_tokens;
  if (!status_.tracing || !settings_.compute_waves || !any_tokens) return;
  waiting_waves_ += waves;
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
  status_.dropped += waiting_waves_ + tokens_.lines().size() / kTraceLine;
  waiting_waves_ = 0;
  tokens_.clear();
}

// Tokens are made only as they are needed, so that a huge dispatch costs no more than its buffers hold.
void TraceUnit::advance() {
  if (status_.overflowed) return overflow();
  while (write_lines() && waiting_waves_ > 0) launch_waves();
}

// Fills the engine with waves, and lets them run to their end.
void TraceUnit::launch_waves() {
  const std::vector<Processor>& processors = plan_.processors(engine_);
  std::vector<WaveSlot> waves;
  for (uint32_t turn = 0; turn < kSimds * kSlotsInUse; ++turn) {
    for (const Processor& processor : processors) {
      if (waves.size() < waiting_waves_) waves.push_back({processor, turn % kSimds, turn / kSimds});
    }
  }
  waiting_waves_ -= waves.size();

  for (const WaveSlot& wave : waves) {
    if (settings_.wave_tokens) tokens_.wave_start(wave);
  }
  for (const WaveSlot& wave : waves) {
    if (wave.processor != settings_.detailed || (settings_.detailed_simds >> wave.simd & 1) == 0) continue;
    for (const Instruction instruction : kProgram) {
      const bool wanted = instruction == Instruction::kVectorAlu ? settings_.vector_alu_tokens
                                                                 : settings_.other_instruction_tokens;
      if (wanted) tokens_.instruction(wave, instruction);
    }
  }
  tokens_.pause();
  for (const WaveSlot& wave : waves) {
    if (settings_.wave_tokens) tokens_.wave_end(wave);
  }
  if (waiting_waves_ == 0) tokens_.pad_line();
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
