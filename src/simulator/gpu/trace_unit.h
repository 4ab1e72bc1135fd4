// The thread-trace unit of one shader engine: waves and markers in, buffers of tokens out.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "simulator/gpu/host.h"
#include "simulator/gpu/tokens.h"

namespace aqlprof::sim::gpu {

inline constexpr size_t kSampledCounters = 16;

// The SQ's counters, as gfx9 puts them into a trace.
struct CounterSampling {
  std::vector<uint32_t> events;  // no more than kSampledCounters
  uint32_t rate = 0;
};

// What the unit's registers say, in no generation's encoding.
struct TraceSettings {
  struct Buffer {
    uint64_t address = 0;
    uint64_t size = 0;
  };

  // gfx9 has only the first. The unit keeps a copy of the one in use, so it can be given the next.
  std::array<Buffer, 2> buffers;
  bool double_buffered = false;
  bool compute_waves = false;
  Processor detailed{};
  uint32_t detailed_simds = 0;  // a bit each

  bool wave_tokens = false;
  bool register_tokens = false;
  bool vector_alu_tokens = false;
  bool other_instruction_tokens = false;
  bool barrier_wait_tokens = true;
  bool counter_tokens = false;

  uint32_t sampled_cus = 0;  // a bit each
  CounterSampling sampling;

  bool details(const Processor& processor, uint32_t simd) const {
    return processor == detailed && (detailed_simds >> simd & 1) != 0;
  }
  bool wants_instructions() const { return vector_alu_tokens || other_instruction_tokens; }
  bool wants(Instruction instruction) const {
    if (instruction == Instruction::kBarrierWait && !barrier_wait_tokens) return false;
    return instruction == Instruction::kVectorAlu ? vector_alu_tokens : other_instruction_tokens;
  }
};

// One dispatch's waves on one engine. They become tokens only as the buffers have room.
class WaveSource {
 public:
  virtual ~WaveSource() = default;

  // How much there is still to write, in waves or in lines.
  virtual uint64_t left() const = 0;
  // Writes some more. False if the rest has been lost.
  virtual bool write(TokenStream& tokens, const TraceSettings& settings) = 0;
};

struct TraceStatus {
  bool tracing = false;
  bool finished = false;  // the finish event has come
  uint32_t buffer = 0;    // the one in use
  uint64_t address = 0;   // of that buffer
  uint64_t offset = 0;    // in bytes
  std::optional<uint32_t> full_buffer;
  bool overflowed = false;  // nothing more is recorded
  uint64_t dropped = 0;     // waves and lines lost since then
};

class TraceUnit {
 public:
  TraceUnit(const Floorplan& plan, const Place& engine, Host& host)
      : plan_(plan), engine_(engine), host_(host), tokens_(plan.target()) {}

  const Place& engine() const { return engine_; }
  TraceSettings& settings() { return settings_; }
  const TraceStatus& status() const { return status_; }

  void set_tracing(bool on);
  void finish() { status_.finished = true; }
  void move_pointer(uint64_t offset) { status_.offset = offset; }
  // The host has rewritten this buffer's address.
  void rearm(uint32_t buffer);
  // The host reads the status.
  const TraceStatus& poll();

  bool sees_waves() const;
  void run_waves(std::unique_ptr<WaveSource> waves);
  void mark(uint32_t address, uint32_t value);

  // Whether tokens are held until the host swaps a buffer.
  bool stalled() const { return !tokens_.lines().empty(); }
  // Drops what is held, and all that follows.
  void overflow();

 private:
  void advance();
  bool write_lines();
  void use_buffer(uint32_t buffer);
  bool switch_buffers();

  const Floorplan& plan_;
  Place engine_;
  Host& host_;
  TraceSettings settings_;
  TraceStatus status_;
  TokenStream tokens_;
  uint64_t capacity_ = 0;
  std::deque<std::unique_ptr<WaveSource>> waiting_;
  // Hardware takes time to fill a buffer, in which the host copies the one that it has just rearmed.
  // Here that time lasts until the host's next poll.
  bool host_is_copying_ = false;
};

}  // namespace aqlprof::sim::gpu
