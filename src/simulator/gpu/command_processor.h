// Runs PM4 commands on every XCC, and checks them as it goes.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "simulator/gpu/bus.h"
#include "simulator/gpu/memory.h"

namespace aqlprof::sim::gpu {

class CommandProcessor {
 public:
  // What events do to the rest of the chip.
  struct Events {
    std::function<void(QueueId)> wait_for_idle;
    std::function<void(uint32_t xcc)> finish_trace;
  };

  CommandProcessor(const Floorplan& plan, Bus& bus, Memory& memory, Host& host, Events events);

  void run_packet(QueueId queue, const void* aql_packet);
  void run(const Origin& origin, uint32_t dwords);

 private:
  using Words = std::span<const uint32_t>;

  // The XCCs that run the packets up to dword `end`.
  struct Predicate {
    uint32_t xccs = 0;
    size_t end = 0;
  };

  void fetch(uint32_t dwords);
  Words packet_at(size_t at) const;
  void step(size_t at, Words packet);
  void predicate(size_t at, Words body);
  void execute(uint32_t xcc, uint32_t opcode, Words body);
  void set_registers(uint32_t xcc, uint32_t base, Words body);
  void copy_data(uint32_t xcc, Words body);
  void write_data(uint32_t xcc, Words body);
  void put(uint32_t xcc, uint32_t control, uint64_t address, size_t index, uint32_t value);
  void wait(uint32_t xcc, Words body);
  void event(uint32_t xcc, Words body);
  void acquire_memory(uint32_t xcc, Words body);
  [[noreturn]] void fail(const std::string& cause, size_t at) const;

  const Floorplan& plan_;
  Bus& bus_;
  Memory& memory_;
  Host& host_;
  Events events_;

  // Of the stream that is running.
  Origin origin_;
  std::vector<uint32_t> stream_;
  Predicate predicate_;
  std::vector<size_t> left_broadcast_at_;  // by XCC
};

}  // namespace aqlprof::sim::gpu
