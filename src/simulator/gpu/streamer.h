// The RLC's streaming monitor (SPM). It learns the layout of a sample only from register writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "simulator/gpu/activity.h"
#include "simulator/gpu/counters.h"
#include "simulator/gpu/host.h"
#include "simulator/gpu/stream_ring.h"

namespace aqlprof::sim::gpu {

class Streamer {
 public:
  // Does nothing on a chip that cannot stream.
  Streamer(const Floorplan& plan, Bus& bus, Host& host, const Counters& counters);
  Streamer(const Streamer&) = delete;

  bool counting() const;
  void count(const Activity& activity);
  // Whether a dispatch has to wait for the host, since its samples do not fit in the rings.
  bool holds_back();
  void overflow();

  // These are the driver's. Giving the RLC its rings, or taking them away, resets it.
  bool exists() const { return lanes_.has_value(); }
  void set_rings(bool given);
  uint64_t most_bytes_waiting() const;
  StreamRing::Taken take(uint32_t xcc, std::span<std::byte> buffer);

 private:
  struct MuxRam {
    std::vector<uint16_t> words;
    uint32_t address = 0;  // in dwords
  };

  struct Sampled {
    uint32_t word;
    Lane lane;
  };

  struct Xcc {
    uint32_t control = 0, sizes = 0;
    MuxRam global_mux, engine_mux;
    bool running = false;
    // As they were when it started.
    Burst empty_burst;
    std::vector<Sampled> sampled;
    uint64_t last_tick = 0;
    StreamRing ring;
  };

  void attach_mux(Bus& bus, const std::string& name, MuxRam Xcc::*ram);
  void set_state(uint32_t number, uint32_t state);
  std::vector<uint32_t> segment_lines(uint32_t sizes) const;
  void start(uint32_t number);
  uint64_t cycles_of(const Activity& activity) const;

  const Floorplan& plan_;
  const RegisterMap& registers_;
  Host& host_;
  const Counters& counters_;
  std::optional<StreamLanes> lanes_;
  std::vector<Xcc> xccs_;
  bool has_rings_ = false;
  std::optional<uint64_t> ignored_since_;
};

}  // namespace aqlprof::sim::gpu
