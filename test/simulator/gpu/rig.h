// A simulated GPU with just enough of a machine round it: no driver and no runtime.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <string>

#include "simulator/gpu/device.h"
#include "simulator/gpu/floorplan.h"

namespace aqlprof::sim::gpu {

// A chip whose arrays all have the same CUs.
Silicon uniform(const std::string& target, uint32_t xccs, uint32_t engines, uint32_t arrays,
                uint32_t cu_mask);

// A GPU address is the same as the host's.
inline uint64_t address_of(const void* memory) { return reinterpret_cast<uintptr_t>(memory); }

class Rig : public Host {
 public:
  static constexpr QueueId kQueue = 1;
  static constexpr uint32_t kDirt = 0xCDCDCDCD;  // what new memory holds

  explicit Rig(const Silicon& silicon) : plan(silicon), device(silicon, *this) {}

  // Aligned to a page.
  uint32_t* allocate(size_t bytes, bool executable = true);
  void release(const void* memory) { allocations_.erase(address_of(memory)); }
  size_t allocations() const { return allocations_.size(); }

  DispatchId begin(uint32_t waves, QueueId queue = kQueue);
  // Runs a dispatch to its end, which must not stall.
  void dispatch(uint32_t waves);

  std::byte* translate(uint64_t address, size_t size) override;
  bool executable(uint64_t address) override;
  uint64_t clock() override { return now; }

  const Floorplan plan;
  Device device;
  uint64_t now = 0x1234'5678'9ABC;

 private:
  struct Allocation {
    std::unique_ptr<void, decltype(&std::free)> memory;
    size_t size;
    bool executable;
  };

  const Allocation* find(uint64_t address, size_t size) const;

  std::map<uint64_t, Allocation> allocations_;
};

}  // namespace aqlprof::sim::gpu
