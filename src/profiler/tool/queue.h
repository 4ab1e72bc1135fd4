// Carries one application queue's packets to the GPU, with the tool's packets round each dispatch.
//
// Packets wait here, on the host, until they may run. So the GPU never blocks on a packet of ours, the ring
// cannot overflow however much a packet grows, and no thread of the application is ever made to wait.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "profiler/tool/device.h"
#include "profiler/tool/hardware_queue.h"

namespace aqlprof::tool {

class Queue {
 public:
  // Takes `hardware` over, even if it throws std::runtime_error.
  Queue(Device& device, hsa_queue_t* hardware);
  ~Queue();

  HardwareQueue& hardware() { return *hardware_; }

  // From the application's doorbell. `index` is the packets' place in its queue.
  void submit(std::span<const Packet> packets, uint64_t index);

  // The application sees its slots as free only up to here, which is what bounds our memory.
  uint64_t read_index() const { return read_index_; }

  // Waits for what has been submitted for as long as it moves on, and warns of the rest. Takes no lock, since
  // a signal handler may call exit() in the middle of submit().
  void drain();

  // Abandons what has not finished, and lets the other queues have the GPU.
  void stop();

 private:
  struct Entry {
    Packet packet;
    uint64_t index = 0;
    Launch launch;  // only for a dispatch
  };

  // What is on the GPU and will signal us: a dispatch, or a fence that tells us when barriers have passed.
  struct Flight {
    Entry entry;
    Probe* probe = nullptr;
    hsa_signal_t timer{};
    hsa_signal_t done{};

    bool is_dispatch() const { return entry.packet.is_dispatch(); }
    hsa_signal_t timed() const { return entry.launch.alone ? timer : done; }
  };

  // These need the device's mutex.
  bool advance();
  void advance_line();
  bool forward(const Entry& entry);
  bool start(const Entry& entry);
  void check_barriers(uint64_t index);
  Flight& take_off(const Entry& entry);
  void land();

  void watch();
  bool await(const Flight& flight);
  void record(const Flight& flight);
  void raise_read_index(uint64_t index);
  void destroy_signals();
  Flight& flight(uint64_t number) { return flights_[number % flights_.size()]; }

  Device& device_;
  const Runtime& hsa_;
  const uint32_t id_;
  std::atomic<uint64_t> write_index_ = 0;
  std::atomic<uint64_t> read_index_ = 0;
  std::atomic<bool> closing_ = false;

  std::deque<Entry> pending_;
  std::array<Flight, Device::kDepth> flights_;
  uint64_t flown_ = 0;  // flights from landed_ up to flown_ are on the GPU
  uint64_t landed_ = 0;
  size_t unchecked_ = 0;  // forwarded packets that may still be blocking the queue
  bool checking_ = false;
  std::vector<Packet> outgoing_;
  std::condition_variable took_off_;

  // The watcher's own, kept for their capacity.
  records::Record record_ = records::Dispatch{};
  std::string bytes_;

  std::optional<HardwareQueue> hardware_;
  std::thread watcher_;
};

}  // namespace aqlprof::tool
