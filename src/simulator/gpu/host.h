// How a simulated GPU reaches the machine round it, and how it complains.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace aqlprof::sim::gpu {

// What a Device needs from the machine round it. Called with the Device's lock held.
class Host {
 public:
  virtual ~Host() = default;

  // Where [address, address + size) is in this process; null unless all of it is mapped for this GPU.
  virtual std::byte* translate(uint64_t address, size_t size) = 0;
  // May commands be fetched from this mapped address? Always, if the runtime has no executable flag.
  virtual bool executable(uint64_t address) = 0;
  // The GPU's real-time counter, which runs at 100 MHz.
  virtual uint64_t clock() = 0;
};

// A failed check. The message has the cause, then the offending packet, disassembled.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using QueueId = uint64_t;  // any number that tells a GPU's queues apart

}  // namespace aqlprof::sim::gpu
