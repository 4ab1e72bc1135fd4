// The register bus: it takes an access to the part that answers at that address.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/gpu/floorplan.h"
#include "simulator/gpu/host.h"
#include "simulator/gpu/register_map.h"

namespace aqlprof::sim::gpu {

// Below a WGP, the instance index is WGP * 4 + instance.
inline constexpr uint32_t kIndicesPerWgp = 4;

// One level of GRBM_GFX_INDEX. A read ignores `all`.
struct Selector {
  uint32_t index = 0;
  bool all = true;

  bool selects(uint32_t candidate) const { return all || candidate == index; }
};

// A command stream, by the queue that runs it and its address.
struct Origin {
  QueueId queue = 0;
  uint64_t address = 0;

  bool operator==(const Origin&) const = default;
};

struct Access {
  Origin origin;
  uint32_t xcc = 0;
  uint32_t io_die = 0;
  Selector engine;
  Selector array;
  Selector instance;

  // Whether a write goes to this copy of a block in the XCCs.
  bool reaches(const Block& block, const Place& place) const {
    const bool indexed = block.level == Level::kWgp || block.instances != kUnindexed;
    return xcc == place.xcc && (!indexed || instance.selects(place.wgp * kIndicesPerWgp + place.instance)) &&
           (block.level < Level::kEngine || engine.selects(place.engine)) &&
           (block.level < Level::kArray || array.selects(place.array));
  }
};

class Bus {
 public:
  using Reader = std::function<uint32_t(const Access&)>;
  using Writer = std::function<void(const Access&, uint32_t)>;

  explicit Bus(const Floorplan& plan);
  Bus(const Bus&) = delete;

  const RegisterMap& registers() const { return registers_; }

  // These do nothing if the chip has no such register. One that nothing is attached to ignores writes
  // and reads 0. Several parts may take its writes.
  void on_read(std::string_view name, Reader reader);
  void on_write(std::string_view name, Writer writer);

  // `address` is in dwords, and its upper bits may name an I/O die.
  uint32_t read(const Origin& origin, uint32_t xcc, uint64_t address);
  void write(const Origin& origin, uint32_t xcc, uint64_t address, uint32_t value);

  bool broadcasts(uint32_t xcc) const;

 private:
  struct Port {
    Reader read;
    std::vector<Writer> writers;
    bool on_io_die = false;
  };

  const Port& route(uint64_t address, Access& access) const;

  RegisterMap registers_;
  std::unordered_map<uint32_t, Port> ports_;
  std::vector<Access> selections_;  // by XCC
};

}  // namespace aqlprof::sim::gpu
