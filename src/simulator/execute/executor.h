// Runs dispatches' machine code on the host's cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "isa/descriptor.h"
#include "simulator/execute/architecture.h"
#include "simulator/execute/events.h"

namespace aqlprof::sim::execute {

// Where flat instructions find LDS and scratch. The driver tells the runtime the same.
inline constexpr uint64_t kLdsAperture = uint64_t{1} << 48;
inline constexpr uint64_t kScratchAperture = uint64_t{2} << 48;

// Memory that kernels may use, to the byte.
struct Region {
  uint64_t address = 0;
  uint64_t size = 0;
  std::byte* bytes = nullptr;
  bool host_visible = false;  // so a wave that polls it may be waiting for the host
  bool read_only = false;
};

// The machine round a GPU's compute units. Called from many threads, but never during a Pause.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  // The region that holds this address; of size 0 if there is none.
  virtual Region region(uint64_t address) = 0;
  // A wave has asked for the driver's event of this number.
  virtual void interrupt(uint32_t event) = 0;
  // A dispatch has ended or failed.
  virtual void finished() = 0;
};

struct Launch {
  isa::Descriptor kernel{};
  uint64_t kernel_address = 0;  // of the descriptor
  uint64_t kernarg_address = 0;
  uint64_t packet_address = 0;  // kernels read their packet, so it must stay as it is
  uint64_t queue_address = 0;   // of the amd_queue_t
  uint64_t dispatch_id = 0;
  Triple grid{1, 1, 1};  // in work-items
  Triple workgroup{1, 1, 1};
  uint32_t lds_bytes = 0;      // static and dynamic
  uint32_t scratch_bytes = 0;  // for each work-item; the executor provides the memory
  // How many workgroups the chip holds at once. No more than these can wait for each other.
  uint32_t resident_workgroups = 1024;
  // One thread runs all its workgroups, in the same order on every run, so observers need no lock.
  bool one_at_a_time = false;
};

// A dispatch that has started. Destroying it stops it, and waits until it has stopped.
class Execution {
 public:
  virtual ~Execution() = default;

  // Once this is true, the observers get no more calls.
  virtual bool ended() const = 0;
  // Once it has ended: why it was stopped, if it was. Of several faults, that of the lowest workgroup.
  virtual std::optional<Report> failure() const = 0;
  // Where its oldest workgroup is now. Call it during a Pause.
  virtual std::optional<Site> position() const = 0;
};

// While one lives, no wave of any GPU runs, and regions may change.
class Pause {
 public:
  Pause();
  ~Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
};

// One GPU's. All executors of a process share one thread for each core that it may use.
class Executor {
 public:
  // Throws std::runtime_error if this machine cannot execute the target's code.
  Executor(const Architecture& architecture, Surroundings& surroundings);
  ~Executor();

  // Returns at once. The observers must outlive the result. Not to be called during a Pause.
  std::unique_ptr<Execution> start(const Launch& launch, std::vector<Observer*> observers);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace aqlprof::sim::execute
