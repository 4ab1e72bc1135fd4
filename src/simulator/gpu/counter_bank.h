// Every copy of one counter block on a chip, and its registers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "simulator/gpu/activity.h"
#include "simulator/gpu/bus.h"

namespace aqlprof::sim::gpu {

// The switches of one XCC that all its blocks obey.
struct CounterSwitches {
  bool running = false;          // CP_PERFMON_CNTL
  bool sampling = false;         // the result registers follow the counts
  bool clocked = true;           // RLC_PERFMON_CLK_CNTL
  bool compute_enabled = false;  // COMPUTE_PERFCOUNT_ENABLE
};

class CounterBank {
 public:
  // `before_select` is called whenever an event is about to be selected.
  CounterBank(const Block& block, const Floorplan& plan, Bus& bus,
              const std::vector<CounterSwitches>& switches, std::function<void(const Access&)> before_select);
  CounterBank(const CounterBank&) = delete;

  const Block& block() const { return block_; }
  bool in_use() const { return !in_use_.empty(); }
  bool counting() const;
  // Its counters at that place, up to the last that has an event.
  CounterSampling sampling(const Place& place) const;
  void count(const Activity& activity);
  // What CP_PERFMON_CNTL does to the blocks that it governs.
  void reset(uint32_t xcc);
  void latch(uint32_t xcc);

 private:
  struct Counter {
    std::optional<uint32_t> event;
    uint64_t count = 0;
    uint64_t latched = 0;
  };

  struct Unit {
    Place place;
    bool present = false;
    bool enabled = true;      // by the block's own control register
    bool cus_enabled = true;  // by SQ_PERFCOUNTER_MASK
    uint32_t shown = 0;       // the counter that a shared result pair shows
    uint32_t sampling_rate = 0;
    std::vector<Counter> counters;  // empty until an event is selected
  };

  std::string register_name(uint32_t counter, const char* suffix) const;
  void add_units();
  void attach_own_results(Bus& bus);
  void attach_shared_result(Bus& bus);
  void attach_shader_controls(Bus& bus);

  template <typename Action>
  void for_selected(const Access& access, Action action);
  const Unit* addressed(const Access& access) const;
  void select(const Access& access, uint32_t counter, std::optional<uint32_t> event);
  uint64_t result(const Access& access, std::optional<uint32_t> counter) const;
  bool is_counting(const Unit& unit) const;

  const Block& block_;
  const Floorplan& plan_;
  const std::vector<CounterSwitches>& switches_;
  std::function<void(const Access&)> before_select_;
  // A block with a CFG register per counter and one result pair starts and stops by itself.
  bool self_controlled_ = false;
  bool in_shader_ = false;
  uint32_t counters_ = 0;
  Place extent_;  // how many there are at each level
  std::vector<Unit> units_;
  std::vector<Unit*> in_use_;
};

}  // namespace aqlprof::sim::gpu
