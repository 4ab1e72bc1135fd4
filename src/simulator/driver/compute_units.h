// The executor of one GPU, joined to the process's memory and events.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>

#include "isa/disassembler.h"
#include "simulator/driver/events.h"
#include "simulator/driver/memory.h"
#include "simulator/execute/executor.h"

namespace aqlprof::sim::driver {

class ComputeUnits final : public execute::Surroundings {
 public:
  // `on_finish` is called from any thread, when a dispatch has ended.
  ComputeUnits(uint32_t gpu, const std::string& target, const Memory& memory, Events& events,
               std::function<void()> on_finish)
      : gpu_(gpu),
        memory_(memory),
        events_(events),
        on_finish_(std::move(on_finish)),
        executor_(execute::Architecture(target), *this) {
    // This finds the last function of LLVM's that waves need.
    isa::Disassembler(target, 64).first({});
  }

  execute::Executor& executor() { return executor_; }

  execute::Region region(uint64_t address) override { return memory_.region(gpu_, address); }
  void interrupt(uint32_t event) override { events_.interrupt(event); }
  void finished() override { on_finish_(); }

 private:
  uint32_t gpu_;
  const Memory& memory_;
  Events& events_;
  std::function<void()> on_finish_;
  execute::Executor executor_;
};

}  // namespace aqlprof::sim::driver
