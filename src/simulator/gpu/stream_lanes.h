// What the counters put on the wires that the RLC samples, as their select registers say.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "simulator/gpu/blocks.h"
#include "simulator/gpu/bus.h"

namespace aqlprof::sim::gpu {

// 16 bits of one counter.
struct Lane {
  enum Part { kWhole, kLowHalf, kHighHalf };

  const Block* block;
  Place place;
  uint32_t event;
  Part part;
};

class StreamLanes {
 public:
  // What a block id in the mux RAM stands for.
  struct Wire {
    bool global;
    uint32_t id;
    const char* block;
    const char* delay = nullptr;  // in the name of the register that aligns its samples, if it has one
  };

  StreamLanes(const Floorplan& plan, Bus& bus);
  StreamLanes(const StreamLanes&) = delete;

  // What a word of the mux RAM names, in the global segment of an XCC or in an engine's. Nothing if that lane
  // is not counting. Throws a Fault if the chip has no such lane.
  std::optional<Lane> find(uint16_t word, uint32_t xcc, std::optional<uint32_t> engine) const;

 private:
  struct Write {
    Access access;
    uint32_t value;
  };

  void listen(Bus& bus, const std::string& name);
  // What the last write that reached this copy of the block left there.
  std::optional<uint32_t> value(const std::string& name, const Block& block, const Place& place) const;
  bool is_enabled(const Block& block, const Place& place) const;
  std::optional<Lane> selected(const Block& block, const Place& place, uint32_t lane) const;

  const Floorplan& plan_;
  const RegisterMap& registers_;
  std::span<const Wire> wires_;
  std::map<std::string, std::vector<Write>> writes_;  // by register, oldest first
};

}  // namespace aqlprof::sim::gpu
