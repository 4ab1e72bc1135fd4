// All performance counters of a chip, and the registers that start and stop them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "simulator/gpu/counter_bank.h"

namespace aqlprof::sim::gpu {

class Counters {
 public:
  Counters(const Floorplan& plan, Bus& bus);
  Counters(const Counters&) = delete;

  bool counting() const;
  const CounterSwitches& switches(uint32_t xcc) const { return switches_[xcc]; }
  CounterSampling sampling(const Place& engine) const;
  void count(const Activity& activity);

 private:
  void attach_main_switch(Bus& bus);
  void claim(const Access& access) const;

  const Floorplan& plan_;
  std::vector<CounterSwitches> switches_;      // by XCC
  std::vector<bool> were_reset_;               // and not started since
  std::vector<std::optional<Origin>> owners_;  // the stream that started the profile now running
  std::vector<std::unique_ptr<CounterBank>> banks_;
};

}  // namespace aqlprof::sim::gpu
