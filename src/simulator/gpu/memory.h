// Memory as the command processors see it, through each XCC's cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simulator/gpu/host.h"

namespace aqlprof::sim::gpu {

// Throws a Fault unless all of the range is mapped. `what` names it in the message.
std::byte* mapped(Host& host, uint64_t address, uint64_t size, const char* what);

class Memory {
 public:
  Memory(Host& host, uint32_t xccs) : host_(host), caches_(xccs) {}

  uint32_t load(uint32_t xcc, uint64_t address);
  // A write that asks for confirmation reaches memory at once. Any other waits for a write-back.
  void store(uint32_t xcc, uint64_t address, uint32_t value, bool confirm);
  // Writes back the addresses from `first` to `last`, inclusive.
  void write_back(uint32_t xcc, uint64_t first, uint64_t last);
  void write_back_all();

 private:
  struct Dirty {
    uint64_t address;
    uint32_t value;
  };

  std::byte* dword_at(uint64_t address);

  Host& host_;
  std::vector<std::vector<Dirty>> caches_;  // oldest first
};

}  // namespace aqlprof::sim::gpu
