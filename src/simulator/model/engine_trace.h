// What one engine's trace unit sees of a dispatch. It is told workgroup by workgroup, and sorts that by time.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "simulator/gpu/trace_unit.h"
#include "simulator/model/events.h"
#include "simulator/model/layout.h"

namespace aqlprof::sim::model {

class EngineTrace {
 public:
  EngineTrace(const Layout& layout, const gpu::Place& engine, gpu::TraceSettings settings);

  const gpu::Place& engine() const { return engine_; }
  const gpu::TraceSettings& settings() const { return settings_; }

  // Nothing that it is told from now on is earlier than this. False once no more will be recorded.
  bool advance_to(uint64_t time);
  void wave(uint64_t start, uint64_t end, const gpu::WaveSlot& slot);
  void stall(uint64_t time, const gpu::WaveSlot& slot, gpu::Instruction instruction);
  void instruction(uint64_t time, const gpu::WaveSlot& slot, gpu::Instruction instruction, uint64_t target);
  // Spreads a workgroup's counts evenly over the samples of its time.
  void count(uint64_t start, uint64_t end, const gpu::Processor& cu, const Counts& counts);
  void lose_after(uint64_t time);

  // Null if no wave has run here.
  std::unique_ptr<gpu::WaveSource> finish();

 private:
  struct Token {
    enum Kind : uint8_t { kStart, kEnd, kStall, kInstruction };

    uint64_t time;
    uint64_t order;  // among those of one time
    uint64_t target;
    gpu::WaveSlot slot;
    Kind kind;
    gpu::Instruction instruction;

    bool operator>(const Token& other) const {
      return std::pair(time, order) > std::pair(other.time, other.order);
    }
  };

  using Sample = std::array<uint64_t, gpu::kSampledCounters>;

  void add(Token token);
  void write(const Token& token);
  void write_sample(uint64_t time, uint32_t cu, const Sample& sample);
  bool is_full() const { return stream_.lines().size() > room_; }

  gpu::Place engine_;
  gpu::TraceSettings settings_;
  uint64_t room_;
  std::vector<const Event*> sampled_;  // null for one that is not modelled
  uint64_t interval_;                  // between two samples of a CU
  gpu::TokenStream stream_;
  std::priority_queue<Token, std::vector<Token>, std::greater<>> tokens_;
  std::map<std::pair<uint64_t, uint32_t>, Sample> samples_;  // by time and CU
  uint64_t added_ = 0;
  bool has_waves_ = false;
  std::optional<uint64_t> lost_after_;
};

}  // namespace aqlprof::sim::model
