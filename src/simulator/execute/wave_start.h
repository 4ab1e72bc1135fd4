// The registers with which a wave starts, as LLVM's AMDGPU user guide lays them down.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/execute/wave.h"

namespace aqlprof::sim::execute {

class WaveStart {
 public:
  // Throws a Violation if the arguments that the kernel wants preloaded cannot be read.
  WaveStart(const Architecture& architecture, const Launch& launch, Surroundings& surroundings);

  void start(Wave& wave, const Workgroup& workgroup) const;

  // The registers that the kernel has asked for.
  std::span<Row> vectors(Wave& wave) const { return {&wave.row(isa::kFirstVector), vectors_}; }
  std::span<Row> accumulators(Wave& wave) const { return {&wave.row(isa::kFirstAccumulator), accumulators_}; }

 private:
  void preload_arguments(const Launch& launch, Surroundings& surroundings);
  void set_workgroup_ids(Wave& wave, const Workgroup& workgroup) const;
  void set_work_item_ids(Wave& wave, const Workgroup& workgroup) const;

  const Architecture& architecture_;
  isa::Descriptor kernel_;
  uint64_t entry_;
  uint32_t vectors_;
  uint32_t accumulators_ = 0;
  std::vector<uint32_t> user_scalars_;
};

}  // namespace aqlprof::sim::execute
