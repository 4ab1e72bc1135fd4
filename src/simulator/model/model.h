// Watches a dispatch execute, and then tells the counters and the trace units what it did.
#pragma once

#include <cstdint>
#include <memory>

#include "simulator/execute/executor.h"
#include "simulator/gpu/activity.h"

namespace aqlprof::sim::model {

// How many of the launch's workgroups the chip holds at once.
uint32_t resident_workgroups(const gpu::Floorplan& plan, const execute::Launch& launch);

class Model final : public execute::Observer, public gpu::Activity {
 public:
  // The surroundings are used only while the dispatch executes.
  Model(const gpu::Floorplan& plan, const execute::Launch& launch, const gpu::Probes& probes,
        execute::Surroundings& surroundings);
  ~Model() override;

  std::unique_ptr<execute::WorkgroupObserver> watch(const execute::Workgroup& workgroup) override;
  // Call it once, when the execution has ended, and before any of those below.
  void finish();

  uint64_t count(const gpu::Block& block, uint32_t event, const gpu::Place& place,
                 const gpu::Increment& before) const override;
  uint64_t cycles() const override;
  uint64_t nanoseconds() const;
  std::unique_ptr<gpu::WaveSource> trace(const gpu::Place& engine) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aqlprof::sim::model
