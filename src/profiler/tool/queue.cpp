#include "profiler/tool/queue.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "base/deaf_thread.h"

namespace aqlprof::tool {
namespace {

// With Device::kDepth, this keeps the ring from filling behind a barrier that blocks.
constexpr size_t kMaxUnchecked = 64;

constexpr std::chrono::seconds kDrainPatience(1);

}  // namespace

Queue::Queue(Device& device, hsa_queue_t* hardware)
    : device_(device),
      hsa_(device.hsa),
      id_(device.context.recorder.new_queue_id()),
      hardware_(std::in_place, hsa_, hardware) {
  try {
    hsa_.check(hsa_.amd.set_profiler_enabled(hardware, 1), "cannot time a queue");
    for (Flight& unused : flights_) {
      for (hsa_signal_t* signal : {&unused.timer, &unused.done}) {
        hsa_.check(hsa_.core.hsa_signal_create_fn(1, 0, nullptr, signal), "cannot create a signal");
      }
    }
    watcher_ = start_deaf_thread([this] { watch(); });
  } catch (const std::runtime_error&) {
    destroy_signals();
    throw;
  }
}

Queue::~Queue() {
  stop();
  hardware_.reset();
  destroy_signals();
}

void Queue::stop() {
  std::unique_lock lock(device_.mutex);
  if (closing_.exchange(true)) return;
  lock.unlock();
  took_off_.notify_one();
  watcher_.join();

  lock.lock();
  // Packets that are abandoned must not go on to write into probes that other queues will use.
  if (landed_ != flown_) hsa_.core.hsa_queue_inactivate_fn(hardware_->get());
  while (landed_ != flown_) land();
  device_.turns.leave(this);
  advance_line();
}

void Queue::destroy_signals() {
  for (const Flight& unused : flights_) {
    for (const hsa_signal_t signal : {unused.timer, unused.done}) {
      if (signal.handle != 0) hsa_.core.hsa_signal_destroy_fn(signal);
    }
  }
}

void Queue::submit(std::span<const Packet> packets, uint64_t index) {
  std::unique_lock lock(device_.mutex);
  for (const Packet& packet : packets) {
    pending_.push_back({packet, index,
                        packet.is_dispatch()
                            ? device_.describe(std::bit_cast<hsa_kernel_dispatch_packet_t>(packet), id_)
                            : Launch{}});
  }
  write_index_.store(index + 1, std::memory_order_release);
  const bool wakes = advance();
  // Woken under the lock, the watcher would only go to sleep on it.
  lock.unlock();
  if (wakes) took_off_.notify_one();
}

void Queue::drain() {
  using Clock = std::chrono::steady_clock;
  const uint64_t end = closing_ ? 0 : write_index_.load();
  uint64_t reached = read_index_;
  for (Clock::time_point moved = Clock::now(); reached < end && Clock::now() - moved < kDrainPatience;) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    const uint64_t before = std::exchange(reached, read_index_);
    if (reached != before) moved = Clock::now();
  }
  if (reached >= end) return;
  device_.context.recorder.warn(
      fmt::format("the program did not wait for the last {} packet(s) of queue {}; dispatches among them are "
                  "not recorded",
                  end - reached, id_));
}

// Sends all that may go now. True if the watcher had nothing to watch, and now has.
bool Queue::advance() {
  const uint64_t flown_before = flown_;
  bool started = false;
  while (!pending_.empty() && !checking_ && !closing_ && flown_ - landed_ < flights_.size()) {
    const Entry& entry = pending_.front();
    const bool is_dispatch = entry.packet.is_dispatch();
    // A dispatch that took its turn behind a barrier could keep out the one that the barrier waits for.
    if (unchecked_ >= (is_dispatch && device_.takes_turns() ? 1 : kMaxUnchecked)) {
      check_barriers(entry.index);
    } else if (is_dispatch ? start(entry) : forward(entry)) {
      started = started || is_dispatch;
      pending_.pop_front();
    } else {
      break;
    }
  }
  if (started) device_.turns.leave(this);

  hardware_->write(outgoing_);
  outgoing_.clear();

  if (landed_ != flown_) {
    raise_read_index(flight(landed_).entry.index);
  } else {
    raise_read_index(pending_.empty() ? write_index_.load() : pending_.front().index);
  }
  return flown_before == landed_ && flown_ != landed_;
}

// Gives the GPU to the queues that wait for it, for as long as it has room for them.
void Queue::advance_line() {
  for (Queue* last = nullptr; device_.turns.first_in_line() != last;) {
    last = device_.turns.first_in_line();
    if (last == nullptr) break;
    if (last->advance()) last->took_off_.notify_one();
  }
}

bool Queue::forward(const Entry& entry) {
  // Through this packet the application could learn that a dispatch has finished, before it is recorded.
  if (entry.packet.waits_for_earlier() && landed_ != flown_) return false;
  outgoing_.push_back(entry.packet);
  ++unchecked_;
  return true;
}

bool Queue::start(const Entry& entry) {
  const Launch& launch = entry.launch;
  if (!device_.turns.may_start(this, launch.alone)) return false;
  Probe* probe = launch.probes != nullptr ? launch.probes->take() : nullptr;
  if (launch.probes != nullptr && probe == nullptr) return false;
  device_.turns.start(this, launch.alone);

  Flight& started = take_off(entry);
  Packet dispatch = entry.packet;
  dispatch.completion = started.timed();
  if (!launch.alone) {
    outgoing_.push_back(dispatch);
    return true;
  }

  outgoing_.push_back(fence());
  try {
    if (probe != nullptr) probe->open(outgoing_);
    started.probe = probe;
  } catch (const std::runtime_error& error) {
    launch.probes->give_back(probe);
    device_.context.recorder.fail(fmt::format("dispatch {}: {}", launch.record.id, error.what()));
  }
  dispatch.header |= kBarrierBit;
  outgoing_.push_back(dispatch);
  if (started.probe != nullptr) started.probe->close(outgoing_);
  outgoing_.push_back(fence(started.done));
  return true;
}

void Queue::check_barriers(uint64_t index) {
  outgoing_.push_back(fence(take_off({.index = index}).done));
  checking_ = true;
}

Queue::Flight& Queue::take_off(const Entry& entry) {
  Flight& next = flight(flown_++);
  next.entry = entry;
  next.probe = nullptr;
  hsa_.core.hsa_signal_silent_store_relaxed_fn(next.timer, 1);
  hsa_.core.hsa_signal_silent_store_relaxed_fn(next.done, 1);
  return next;
}

void Queue::land() {
  const Flight& oldest = flight(landed_++);
  if (oldest.is_dispatch()) {
    device_.turns.finish(this);
    if (oldest.probe != nullptr) oldest.entry.launch.probes->give_back(oldest.probe);
  } else {
    checking_ = false;
    unchecked_ = 0;
  }
}

void Queue::raise_read_index(uint64_t index) {
  uint64_t seen = read_index_.load(std::memory_order_relaxed);
  while (seen < index && !read_index_.compare_exchange_weak(seen, index)) {
  }
}

// The watcher's thread. Flights are read without the lock: nobody else touches one before it has landed.
void Queue::watch() {
  std::unique_lock lock(device_.mutex);
  while (true) {
    took_off_.wait(lock, [this] { return closing_ || landed_ != flown_; });
    if (closing_) return;
    const uint64_t first = landed_;
    const uint64_t flown = flown_;
    lock.unlock();

    if (!await(flight(first))) return;
    uint64_t end = first + 1;
    while (end != flown && hsa_.core.hsa_signal_load_scacquire_fn(flight(end).done) < 1) ++end;

    bytes_.clear();
    for (uint64_t number = first; number != end; ++number) record(flight(number));
    device_.context.recorder.write(bytes_);
    for (uint64_t number = first; number != end; ++number) {
      const Flight& finished = flight(number);
      if (!finished.is_dispatch()) continue;
      raise_read_index(finished.entry.index + 1);
      if (const hsa_signal_t signal = finished.entry.packet.completion; signal.handle != 0) {
        device_.complete(signal, finished.timed());
      }
    }

    lock.lock();
    while (landed_ != end) land();
    advance();
    advance_line();
  }
}

// False if the queue is closed first.
bool Queue::await(const Flight& flight) {
  const auto since = std::chrono::steady_clock::now();
  const std::chrono::duration<double> patience(device_.context.job.stall_seconds);
  bool named = !flight.is_dispatch();
  // One signal at a time: ROCR 7.0's hsa_amd_signal_wait_any indexes out of bounds when it times out.
  while (hsa_.core.hsa_signal_wait_scacquire_fn(flight.done, HSA_SIGNAL_CONDITION_LT, 1, hsa_.clock_hz / 10,
                                                HSA_WAIT_STATE_BLOCKED) >= 1) {
    if (closing_) return false;
    if (named || std::chrono::steady_clock::now() - since < patience) continue;
    named = device_.report_stall(this, flight.entry.launch);
  }
  return true;
}

void Queue::record(const Flight& flight) {
  if (!flight.is_dispatch()) return;
  auto& dispatch = std::get<records::Dispatch>(record_) = flight.entry.launch.record;
  try {
    hsa_amd_profiling_dispatch_time_t time{};
    hsa_.check(hsa_.amd.get_dispatch_time(device_.agent, flight.timed(), &time), "cannot read its times");
    dispatch.start = hsa_.nanoseconds(time.start);
    dispatch.end = hsa_.nanoseconds(time.end);
    if (flight.probe != nullptr) flight.probe->collect(dispatch);
  } catch (const std::runtime_error& error) {
    dispatch.values.clear();
    device_.context.recorder.fail(fmt::format("dispatch {}: {}", dispatch.id, error.what()));
  }
  records::encode(record_, bytes_);
}

}  // namespace aqlprof::tool
