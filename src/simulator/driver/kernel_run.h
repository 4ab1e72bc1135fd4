// One dispatch whose code is executed, with those who watch it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "simulator/checks/race_check.h"
#include "simulator/checks/wait_check.h"
#include "simulator/driver/attached_gpu.h"
#include "simulator/execute/executor.h"
#include "simulator/model/model.h"

namespace aqlprof::sim::driver {

// Destroying it stops the kernel.
class KernelRun {
 public:
  // Starts it. Throws a gpu::Fault if the chip could not.
  KernelRun(AttachedGpu& gpu, execute::Launch launch);

  // Throws a gpu::Fault, with the report, if the kernel has failed a check.
  bool ended() const;
  // Where it is now, under this heading. Call it during an execute::Pause.
  std::optional<std::string> position(const std::string& heading) const;

  // Once it has ended, and in this order.
  gpu::DispatchId hand_to_device(gpu::QueueId queue);
  uint64_t duration_ns() const;

 private:
  std::string text_of(const execute::Report& report) const;

  AttachedGpu& gpu_;
  execute::Launch launch_;
  std::optional<checks::RaceCheck> races_;
  checks::WaitCheck waits_;
  std::shared_ptr<model::Model> model_;            // null if nobody would see what it finds
  std::unique_ptr<execute::Execution> execution_;  // last, so that it stops before its observers go
};

// For a dispatch of this shape that is not executed.
uint64_t nominal_duration_ns(const gpu::Dispatch& shape, const AttachedGpu& gpu);

}  // namespace aqlprof::sim::driver
