// One GPU, as this process has it: the model, joined to the process's memory.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <optional>
#include <utility>

#include "simulator/driver/compute_units.h"
#include "simulator/driver/memory.h"
#include "simulator/driver/session.h"
#include "simulator/driver/shared_counters.h"
#include "simulator/gpu/device.h"

namespace aqlprof::sim::driver {

class AttachedGpu final : public gpu::Host {
 public:
  // `on_finish` is called from any thread, when a kernel has been executed.
  AttachedGpu(uint32_t index, const Memory& memory, Events& events, std::function<void()> on_finish)
      : index_(index),
        memory_(memory),
        events_(events),
        on_finish_(std::move(on_finish)),
        chip_(machine_chips()[index]),
        device_(silicon_of(chip_), *this) {}

  uint32_t index() const { return index_; }
  const Chip& chip() const { return chip_; }
  uint32_t simds() const { return simds_; }
  gpu::Device& device() { return device_; }
  SharedCounters& shared_counters() { return shared_counters_; }
  const Memory& memory() const { return memory_; }

  // Made when it is first needed, since it loads LLVM.
  ComputeUnits& units() {
    if (!units_) units_.emplace(index_, chip_.target, memory_, events_, on_finish_);
    return *units_;
  }

  std::string title() const { return fmt::format("GPU {} ({})", index_, chip_.name); }

  std::byte* translate(uint64_t address, size_t size) override {
    const Allocation* allocation = memory_.find(index_, address, size);
    return allocation != nullptr ? allocation->bytes + (address - allocation->address) : nullptr;
  }

  // A runtime that has no flag for it makes all memory executable.
  bool executable(uint64_t address) override {
    const Allocation* allocation = memory_.find(index_, address, 1);
    return allocation != nullptr && (allocation->flags & KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE) != 0;
  }

  uint64_t clock() override { return gpu_ticks(now_ns()); }

  // The objects at a GPU address. `what` names them in the fault, if they are not mapped.
  template <typename T>
  T* at(uint64_t address, std::string_view what, size_t count = 1) {
    std::byte* bytes = translate(address, count * sizeof(T));
    if (bytes == nullptr) {
      throw gpu::Fault(
          fmt::format("{} ({} bytes at {:#x}) is not mapped for this GPU", what, count * sizeof(T), address));
    }
    return reinterpret_cast<T*>(bytes);
  }

  // Runs `work`. A fault in it fails the run.
  template <typename Work>
  auto checked(Work work) {
    try {
      return work();
    } catch (const std::exception& fault) {
      fail_run(title() + ": " + fault.what());
    }
  }

 private:
  uint32_t index_;
  const Memory& memory_;
  Events& events_;
  std::function<void()> on_finish_;
  const Chip& chip_;
  uint32_t simds_ = chip_.active_cus() * chip_.simds_per_cu();
  gpu::Device device_;
  SharedCounters shared_counters_{index_, device_};
  std::optional<ComputeUnits> units_;
};

}  // namespace aqlprof::sim::driver
