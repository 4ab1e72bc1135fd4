// When a wave would issue its instructions if it had a SIMD to itself, and memory took no time.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/execute/events.h"
#include "simulator/model/hardware.h"
#include "simulator/model/stats.h"

namespace aqlprof::sim::model {

// The cycles for which a wave has kept each of its SIMD's units busy.
struct AluLoad {
  uint64_t vector = 0;
  uint64_t side =
      0;  // the unit that works beside that one: for matrices on CDNA, and transcendentals on RDNA
  uint64_t scalar = 0;
};

// When the registers that were written last can be read. An earlier result is ready by now.
class Scoreboard {
 public:
  uint64_t ready(uint32_t number) const {
    const uint64_t entry = entries_[number % entries_.size()];
    return entry % kNumbers == number ? entry / kNumbers : 0;
  }
  void write(uint32_t number, uint64_t ready) {
    entries_[number % entries_.size()] = ready * kNumbers + number;
  }

 private:
  static constexpr uint64_t kNumbers = 1024;

  std::array<uint64_t, 16> entries_{};
};

class IssueClock {
 public:
  explicit IssueClock(const Hardware& hardware) : hardware_(hardware) {}

  // Returns the cycle in which it is issued.
  uint64_t issue(const execute::Step& step, uint32_t halves, Counts& counts);

  const AluLoad& load() const { return load_; }

 private:
  uint64_t issue_vector(const execute::Step& step, uint32_t halves, Counts& counts);
  uint64_t operands_ready(const execute::Instruction& instruction) const;

  const Hardware& hardware_;
  uint64_t next_ = 0;
  uint64_t side_free_ = 0;
  AluLoad load_;
  // gfx9 needs none of these, as its results are ready by the wave's next turn.
  Scoreboard vectors_;
  Scoreboard scalars_;
  uint64_t vectors_written_ = 0;
  uint64_t scalars_written_ = 0;
  uint64_t masks_written_ = 0;  // the scalar results of vector instructions
};

}  // namespace aqlprof::sim::model
