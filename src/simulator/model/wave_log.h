// A wave's memory instructions, waits and barriers. They are logged as it runs on any host thread, and played
// against the shared caches later, in an order that is the same on every run.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulator/model/memory_system.h"

namespace aqlprof::sim::model {

// When the last few operations that have joined one of a wave's queues are complete.
struct Outstanding {
  uint64_t count = 0;
  std::array<uint64_t, 64> done;

  uint64_t time_when(uint32_t left) const {
    return count > left ? done[(count - 1 - left) % done.size()] : 0;
  }
};
using WaveQueues = std::array<Outstanding, execute::Waits::kQueues>;

// Its times count from the workgroup's start.
class WaveLog {
 public:
  enum class State : uint8_t { kRunning, kAtBarrier, kEnded };

  // It keeps the history of so many operations.
  WaveLog(const Hardware& hardware, size_t remembered) : hardware_(hardware), remembered_(remembered) {
    operations_.reserve(16);
    requests_.reserve(32);
  }

  std::vector<Request>& requests() { return requests_; }
  Operation& add() { return operations_.emplace_back(); }
  // How many have ever been added.
  uint64_t size() const { return forgotten_ + operations_.size(); }

  // Goes on until the wave has had to wait for vector memory, which is when another would get its turn.
  // False if it could not go on at all.
  bool play(MemorySystem& memory, WaveQueues& queues, Client& client, uint32_t cu, Counts& counts);
  void leave_barrier(uint64_t time, Counts& counts);
  void forget_played();

  State state() const { return state_; }
  uint64_t now() const { return now_; }
  // How long the wave had waited in all, once it had got past this many operations.
  uint64_t waited(uint64_t operations) const { return operations == 0 ? 0 : history_[operations - 1]; }
  uint64_t waited() const { return waited_; }

 private:
  void wait_until(uint64_t time, Stat cause, Counts& counts);
  void wait(const Operation& operation, const WaveQueues& queues, Counts& counts);
  void send(const Operation& operation, MemorySystem& memory, WaveQueues& queues, Client& client, uint32_t cu,
            Counts& counts);

  const Hardware& hardware_;
  size_t remembered_;
  std::vector<Operation> operations_;
  std::vector<Request> requests_;
  size_t next_operation_ = 0;
  size_t next_request_ = 0;
  uint64_t forgotten_ = 0;

  State state_ = State::kRunning;
  uint64_t now_ = 0;
  uint64_t waited_ = 0;
  uint64_t lds_free_ = 0;
  uint64_t address_unit_free_ = 0;
  std::vector<uint64_t> history_;
};

}  // namespace aqlprof::sim::model
