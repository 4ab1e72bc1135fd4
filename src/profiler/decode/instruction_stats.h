// What each instruction cost, summed over waves.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "profiler/decode/paths.h"

namespace aqlprof::decode {

// In cycles, but for the hits.
struct Cost {
  std::uint64_t hits = 0;
  std::uint64_t latency = 0;  // includes the stall
  std::uint64_t stall = 0;
  std::uint64_t idle = 0;

  Cost& operator+=(const Cost& other) {
    hits += other.hits;
    latency += other.latency;
    stall += other.stall;
    idle += other.idle;
    return *this;
  }
  bool operator==(const Cost&) const = default;
};

struct InstructionRow {
  std::uint32_t index = 0;  // see Line
  std::uint64_t address = 0;
  std::string text;
  std::vector<isa::SourceLine> source;  // its own line, then each call that it was inlined into
  Cost cost;

  // Such as "util.h:7 -> app.hip:42", with folders.
  std::string source_text() const;
  // The innermost line that is in the same folder as its function, or below, so not in a system's header.
  const isa::SourceLine* own_line() const;
};

struct FunctionStats {
  std::uint64_t code_object = 0;
  std::string symbol;
  std::string name;                  // demangled
  std::vector<InstructionRow> rows;  // all its instructions, run or not
};

class InstructionStats : public PathListener {
 public:
  void executed(const TracedWave& wave, std::span<const Execution> runs) override;
  void lost(const Loss& loss) override;
  void done(const TracedWave&) override { ++waves_; }

  std::uint64_t waves() const { return waves_; }
  // The functions that ran, in order of code object and address.
  std::vector<FunctionStats> functions(Program& program) const;
  // A sentence for each place and cause of a lost path.
  std::vector<std::string> losses() const;

 private:
  struct LossCount {
    Loss first;
    std::uint64_t times = 0;
    std::uint64_t instructions = 0;
  };

  std::vector<Cost> costs_;  // by Line::index
  std::vector<LossCount> losses_;
  LossCount other_losses_{};
  std::uint64_t waves_ = 0;
};

}  // namespace aqlprof::decode
