// One XCC's L2 cache, its channels, and the memory behind it.
#pragma once

#include <cstdint>

#include "simulator/model/cache.h"
#include "simulator/model/layout.h"
#include "simulator/model/throughput.h"

namespace aqlprof::sim::model {

// A workgroup, as the units that it shares see it.
struct Client {
  const Seat& seat;
  uint64_t start;
  Bottleneck bottleneck;
  bool streaming = false;  // its present requests say that their data will not be used again
};

class L2 {
 public:
  explicit L2(const Layout& layout);

  // Addresses are physical. Each returns when its answer is back at the CU.
  uint64_t read(Client& client, uint64_t address, uint32_t bytes, uint64_t now);
  // `sectors` has a bit for each, from the address on.
  uint64_t write(Client& client, uint64_t address, uint32_t sectors, uint64_t now);
  uint64_t atomic(Client& client, uint64_t address, uint32_t sectors, uint64_t now);

  // Notes that a workgroup had to wait for the channels or for memory.
  void held_up(const Bottleneck& bottleneck, uint64_t since);
  // Takes over the counts and the work of a cache that has served this client alone.
  void absorb(L2& other, Client& client);
  // Writes the dirty lines back, and works out the counts that depend on how long the dispatch took.
  void finish(uint64_t cycles);

  // Null for a channel that has had no request.
  const Counts* counts(uint32_t channel) const;

 private:
  struct Channel {
    Counts counts;
    Pipe pipe;
  };

  struct Lookup {
    Counts& counts;
    Cache::Line& line;
    bool known;
    uint8_t sectors;  // of the line
  };

  Channel& channel_of(uint64_t address);
  Lookup look_up(Client& client, uint64_t address, uint32_t sectors);
  uint64_t fetch(Client& client, const Lookup& lookup, uint64_t now);
  void soil(Client& client, const Lookup& lookup);
  void use_memory(Client& client, uint64_t work);
  void write_back(const Cache::Entry& entry, Stat cause);
  void flush();

  const Hardware& hardware_;
  uint32_t channel_count_;
  uint64_t sector_work_;  // for memory
  Cache cache_;
  Sparse<Channel> channels_;
  Pipe memory_;
  Coverage channels_held_up_;
  Coverage memory_held_up_;
};

}  // namespace aqlprof::sim::model
