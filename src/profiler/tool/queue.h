// Carries an application's packets to one hardware queue, with the tool's packets round each dispatch.
//
// Packets wait here, on the host, until they may run. So the GPU never blocks on a packet of ours, the ring
// cannot overflow however much a packet grows, and no thread of the application is ever made to wait.
//
// Each dispatch is a flight, which lands when it has been recorded. A watcher thread sees to that. But waking
// it costs more than all else that we do, so a thread that waits for its dispatch lands it itself, and while
// the application keeps that habit the watcher only dozes.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "profiler/tool/device.h"
#include "profiler/tool/hardware_queue.h"
#include "profiler/tool/rewriting.h"

namespace aqlprof::tool {

struct Submission {
  Packet packet;
  // The application sees its slot as free only once the packet has left the host, which bounds our memory.
  // Then `*read_index` becomes `index + 1`.
  uint64_t* read_index = nullptr;
  uint64_t index = 0;
  Origin origin;
};

// The arguments of hsa_signal_wait.
struct SignalWait {
  hsa_signal_t signal{};
  hsa_signal_condition_t condition = HSA_SIGNAL_CONDITION_LT;
  hsa_signal_value_t value = 1;
  uint64_t timeout = UINT64_MAX;
};

class Queue {
 public:
  // Throws std::runtime_error.
  Queue(Device& device, std::unique_ptr<HardwareQueue> hardware);
  ~Queue();

  HardwareQueue& hardware() { return *hardware_; }

  // From the application's doorbell.
  void submit(std::span<const Submission> submissions);

  // Before that memory goes.
  void forget(const uint64_t* read_index);

  // From a thread that is about to wait. Returns at once, or within the time that the wait would spin for.
  void help(const SignalWait& wait);

  // Waits for what has been submitted for as long as any of it moves on, and warns of the rest, whose queues
  // it returns. Takes no lock, since a signal handler may call exit() in the middle of submit().
  static std::vector<Queue*> drain(std::span<Queue* const> queues);

  // Stops the profile of a dispatch that is still running, which then gives no values.
  void cut_short();

  // Abandons what has not finished, and lets the other queues have the GPU.
  void stop();

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Entry {
    Packet packet;
    uint64_t* read_index = nullptr;
    uint64_t index = 0;
    Launch launch;  // only for a dispatch
  };

  struct Signals {
    hsa_signal_t done{};
    hsa_signal_t timer{};  // of a dispatch that runs alone
    hsa_signal_t mark{};   // just before a dispatch, if the queue is intercepted
  };

  // What is on the GPU and will signal us: a dispatch, or a fence that tells us when barriers have passed.
  struct Flight {
    Packet packet;
    Launch launch;
    Signals signals;
    OpenProbe closes;
    bool rewritten = false;

    bool is_dispatch() const { return packet.is_dispatch(); }
    hsa_signal_t timed() const { return launch.alone ? signals.timer : signals.done; }
  };

  // These need the device's mutex.
  void enqueue(const Submission& submission);
  bool advance();
  void advance_line();
  bool forward(const Entry& entry);
  bool start(Entry& entry);
  void open_probe(Launch& launch, Probe* probe);
  bool has_room();
  Flight& take_off(const Packet& packet, Launch&& launch);
  void send(uint64_t first_flight);
  void land();
  void land_finished(Lock& lock, uint64_t timeout, hsa_wait_state_t state);
  void close_running_probe();
  void rouse();
  bool in_air() const { return landed_ != flown_; }
  bool is_helped() const;

  void watch();
  void doze(Lock& lock);
  void await_oldest(Lock& lock);
  bool has_finished(const Flight& flight) const;
  void record(uint64_t number);
  void add_signals();
  void destroy_signals();
  Flight& flight(uint64_t number) { return flights_[number % flights_.size()]; }

  Device& device_;
  const Runtime& hsa_;
  const uint32_t id_;
  Turns<Queue>::Seat seat_{this};
  bool closing_ = false;

  std::atomic<uint64_t> submitted_ = 0;  // entries
  std::atomic<uint64_t> finished_ = 0;   // those that have been forwarded, or have landed
  std::deque<Entry> pending_;
  std::array<Flight, Device::kDepth> flights_;
  uint64_t flown_ = 0;  // flights from landed_ up to flown_ are on the GPU
  uint64_t landed_ = 0;
  std::atomic<uint64_t> cut_short_ = UINT64_MAX;  // a flight
  size_t unchecked_ = 0;                          // forwarded packets that may still be blocking the queue
  bool checking_ = false;
  std::vector<Packet> outgoing_;
  std::vector<hsa_signal_t> all_signals_;
  std::vector<Signals> idle_signals_;

  bool landing_ = false;   // some thread is in land_finished()
  hsa_signal_t newest_{};  // the completion signal of the last packet
  bool newest_awaited_ = false;
  uint32_t streak_ = 0;  // of waits for the last packet
  std::condition_variable wake_;

  // The landing thread's own, kept for their capacity.
  records::Record record_ = records::Dispatch{};
  std::string bytes_;

  RewriteWatch rewriting_;
  std::unique_ptr<HardwareQueue> hardware_;
  std::thread watcher_;
};

}  // namespace aqlprof::tool
