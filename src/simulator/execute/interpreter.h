// Runs the waves of one workgroup after another.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "simulator/execute/code.h"
#include "simulator/execute/wave_start.h"

namespace aqlprof::sim::execute {

using Watchers = std::vector<std::unique_ptr<WorkgroupObserver>>;

// How a workgroup stands after a slice of its work.
enum class Progress : uint8_t {
  kEnded,
  kWorking,
  kWaiting,  // it may well need another workgroup to run
  kStuck,    // it goes round in circles until something else changes the GPU's memory
};

class Interpreter {
 public:
  Interpreter(const Launch& launch, const WaveStart& start, Code& code, Surroundings& surroundings,
              GridBarriers& grid_barriers);

  // The watchers must live until the workgroup has ended.
  void start(const Workgroup& workgroup, const Watchers& watchers);
  // Runs for a millisecond or so. Throws a Report.
  Progress run_slice();
  // Where its first wave that can run is.
  Site position();

 private:
  // Finds a cycle in a series of states, by Brent's method.
  struct Repetition {
    void add(size_t state);

    size_t kept = 0;
    uint32_t since = 0;
    uint32_t patience = 0;
    bool found = false;
  };

  uint64_t run_wave(Wave& wave);
  void run_block(Wave& wave, const Block& block);
  bool pass_barriers();
  bool goes_in_circles();
  size_t state_digest();
  Site site_of(const Wave& wave, const Instruction& instruction, std::optional<uint32_t> lane) const;

  const WaveStart& start_;
  CodeView code_;
  Shared shared_;
  std::deque<Wave> waves_;
  Workgroup workgroup_{};
  const Watchers* watchers_ = nullptr;
  uint32_t quiet_slices_ = 0;  // in a row, in which it changed nothing that others can see
  Repetition repetition_;
};

}  // namespace aqlprof::sim::execute
