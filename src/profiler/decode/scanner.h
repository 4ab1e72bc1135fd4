// Walks the tokens of a trace, keeping its clock.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "profiler/decode/layout.h"
#include "profiler/decode/markers.h"
#include "profiler/decode/records.h"
#include "profiler/decode/step_reader.h"
#include "profiler/decode/waves.h"

namespace aqlprof::decode {

// The part of a trace that is in memory. Positions count nibbles from the start of the trace.
struct Window {
  static constexpr std::size_t kSlack = 16;  // zero bytes that must follow the data

  const std::uint8_t* data;
  std::uint64_t begin;  // even
  std::uint64_t end;

  // The 60 bits at a position, which are enough to step over any token.
  std::uint64_t head(std::uint64_t position) const;
  std::uint64_t word(std::uint64_t position) const;
};

class Scanner {
 public:
  // In bytes: gfx9 says how long its clock stood still some tokens after it has started again.
  static constexpr std::size_t kLookahead = 4096;

  Scanner(Generation generation, std::size_t header_bytes, Listener& listener, Summary& summary,
          StepReader* steps);

  // Reads the tokens that begin before `stop`. The window must go on for kLookahead, or end with the trace.
  void scan(const Window& window, std::uint64_t stop);
  void finish(std::uint64_t end);

  // Reports damage, and skips what follows until the data makes sense again.
  void lose_step(std::uint64_t position, const std::string& cause);

  std::uint64_t position() const { return position_; }

 private:
  template <bool kReadsSteps>
  void read_tokens(const Window& window, std::uint64_t stop);
  void skip_damage(const Window& window, std::uint64_t stop);
  const char* fault_in(const Token& token, std::uint64_t word) const;
  void act(const Token& token, const Window& window, std::uint64_t position);
  void start_wave(std::uint64_t word);
  void read_counters(std::uint64_t word);
  void read_time(std::uint64_t word, std::uint64_t position);
  void find_gfx9_clock(const Window& window);
  void set_gfx9_clock(std::uint64_t word);
  void lose_data(std::uint64_t position);
  void notify(NoticeKind kind, std::uint64_t position, std::string cause);

  const Generation generation_;
  const Layout& layout_;
  std::uint64_t first_block_;  // the position at which the GPU began to write
  Listener& listener_;
  Summary& summary_;
  StepReader* steps_;  // null unless instructions are followed
  WaveTracker waves_;
  MarkerReader markers_;
  std::uint64_t position_;
  std::uint64_t time_ = 0;
  std::optional<std::uint64_t> clock_origin_;  // gfx9's absolute clock at time 0
  std::uint32_t tokens_to_skip_ = 0;
  std::array<std::uint64_t, kNoInstruction + 1> instructions_{};
};

}  // namespace aqlprof::decode
