// The instructions of a wave on a SIMD that is traced in detail.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/model/engine_trace.h"
#include "simulator/model/throughput.h"
#include "simulator/model/wave_log.h"

namespace aqlprof::sim::model {

class WavePath {
 public:
  // A longer path is lost from there on, as when a trace's buffer is full.
  static constexpr size_t kLongest = 1 << 20;

  explicit WavePath(const Hardware& hardware) : hardware_(hardware) {}

  // `operation` is what it has added to the log, if anything.
  [[gnu::noinline]] void add(const execute::Step& step, uint64_t issue, const Operation* operation,
                             const WaveLog& log);

  // The wave has lasted `delay` longer than by itself. That time goes to the instructions that met the
  // bottleneck.
  void write(EngineTrace& trace, const gpu::WaveSlot& slot, const WaveLog& log, const Client& client,
             uint64_t delay) const;

 private:
  struct Issue {
    uint64_t time;
    uint64_t target;      // of a jump
    uint32_t operations;  // of the log, that come before its token
    uint16_t cycles;      // of the unit that it uses
    Bottleneck::Kind unit;
    gpu::Instruction instruction;
  };

  const Hardware& hardware_;
  std::vector<Issue> issues_;
  bool after_jump_ = false;
  bool too_long_ = false;
};

}  // namespace aqlprof::sim::model
