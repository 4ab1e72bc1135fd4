// The way out: from submission to the hardware's ring. landing.cpp has the way back.
#include "profiler/tool/queue.h"

#include <fmt/core.h>

#include <utility>

#include "base/deaf_thread.h"

namespace aqlprof::tool {
namespace {

// With Device::kDepth, this keeps the ring from filling behind a barrier that blocks.
constexpr size_t kMaxUnchecked = 64;

}  // namespace

Queue::Queue(Device& device, std::unique_ptr<HardwareQueue> hardware)
    : device_(device),
      hsa_(device.hsa),
      id_(device.context.recorder.new_queue_id()),
      hardware_(std::move(hardware)) {
  try {
    hsa_.check(hsa_.amd.set_profiler_enabled(hardware_->get(), 1), "cannot time a queue");
    rewriting_.watch(hsa_, *hardware_);
    add_signals();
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

void Queue::add_signals() {
  // A signal that only the GPU consumes raises no interrupt, and takes none of the driver's 4,096 events.
  const auto create = [this](uint32_t consumers) {
    hsa_signal_t signal{};
    hsa_.check(hsa_.core.hsa_signal_create_fn(1, consumers, &device_.agent, &signal),
               "cannot create a signal");
    return all_signals_.emplace_back(signal);
  };
  idle_signals_.push_back({create(0), create(1), rewriting_.is_intercepted() ? create(1) : hsa_signal_t{}});
}

void Queue::destroy_signals() {
  for (const hsa_signal_t signal : all_signals_) hsa_.core.hsa_signal_destroy_fn(signal);
}

void Queue::submit(std::span<const Submission> submissions) {
  Lock lock(device_.mutex);
  // This queue may come to wait for the other.
  if (Queue* other = std::exchange(device_.last_used, this); other != nullptr && other != this)
    other->rouse();
  for (const Submission& submission : submissions) enqueue(submission);
  newest_ = submissions.back().packet.completion;
  newest_awaited_ = false;

  const bool took_off = advance();
  // One packet may wait, such as the barrier with which HIP synchronises.
  if (pending_.size() > 1 || (!pending_.empty() && pending_.front().packet.is_dispatch())) rouse();
  const bool wakes = took_off && !is_helped();
  // Woken under the lock, the watcher would only go to sleep on it.
  lock.unlock();
  if (wakes) wake_.notify_one();
}

void Queue::enqueue(const Submission& submission) {
  const size_t before = pending_.size();
  Packet packet = submission.packet;
  if (!packet.is_dispatch()) {
    device_.check_format(packet);
    pending_.push_back({packet});
  } else {
    // As a barrier, a dispatch's own wait comes before its turn.
    if (auto extended = std::bit_cast<ExtendedDispatch>(packet);
        packet.format() == Format::kExtendedDispatch && extended.awaited.handle != 0) {
      pending_.push_back({wait_for(std::exchange(extended.awaited, {}))});
      packet = std::bit_cast<Packet>(extended);
    }
    const bool gpu_completes = packet.completion.handle != 0 && !device_.can_complete(packet.completion);
    if (gpu_completes) packet.completion = {};
    pending_.push_back({.packet = packet, .launch = device_.describe(packet, id_, submission.origin)});
    if (gpu_completes) pending_.push_back({fence(submission.packet.completion)});
  }
  pending_.back().read_index = submission.read_index;
  pending_.back().index = submission.index;
  submitted_ += pending_.size() - before;
}

void Queue::forget(const uint64_t* read_index) {
  const Lock lock(device_.mutex);
  for (Entry& entry : pending_) {
    if (entry.read_index == read_index) entry.read_index = nullptr;
  }
}

// Sends all that may go now. True if there was nothing to watch, and now there is.
bool Queue::advance() {
  const uint64_t flown_before = flown_;
  bool started = false;
  while (!pending_.empty() && !checking_ && !closing_) {
    Entry& entry = pending_.front();
    const bool is_dispatch = entry.packet.is_dispatch();
    // A dispatch that took its turn behind a barrier could keep out the one that the barrier waits for.
    if (unchecked_ >= (is_dispatch && device_.takes_turns() ? 1 : kMaxUnchecked)) {
      checking_ = has_room();
      if (checking_) outgoing_.push_back(fence(take_off({}, {}).signals.done));
      break;
    }
    if (!(is_dispatch ? start(entry) : forward(entry))) break;
    started = started || is_dispatch;
    if (entry.read_index != nullptr)
      std::atomic_ref(*entry.read_index).store(entry.index + 1, std::memory_order_release);
    pending_.pop_front();
  }
  if (started) device_.turns.leave(seat_);
  send(flown_before);
  return flown_before == landed_ && in_air();
}

void Queue::send(uint64_t first_flight) {
  const bool intercepted = rewriting_.is_intercepted();
  const uint64_t expected = intercepted ? rewriting_.delivered() + outgoing_.size() : 0;
  hardware_->write(outgoing_);
  outgoing_.clear();
  if (!intercepted || rewriting_.delivered() <= expected) return;
  for (uint64_t number = first_flight; number != flown_; ++number)
    flight(number).rewritten = flight(number).is_dispatch();
}

// Gives the GPU to the queues that wait for it, for as long as it has room for them.
void Queue::advance_line() {
  for (Queue* last = nullptr; device_.turns.first_in_line() != last;) {
    last = device_.turns.first_in_line();
    if (last == nullptr) break;
    if (last->advance()) last->wake_.notify_one();
  }
}

bool Queue::forward(const Entry& entry) {
  // Through this packet the application could learn that a dispatch has finished, before it is recorded.
  if (entry.packet.waits_for_earlier() && in_air()) return false;
  outgoing_.push_back(entry.packet);
  ++unchecked_;
  ++finished_;
  return true;
}

bool Queue::start(Entry& entry) {
  OpenProbe& series = device_.series;
  const bool alone = entry.launch.alone || series.probe != nullptr;
  if (!has_room() || !device_.turns.may_start(seat_, alone)) return false;
  const bool opens = entry.launch.probes != nullptr && series.probe == nullptr;
  Probe* probe = opens ? entry.launch.probes->take() : nullptr;
  if (opens && probe == nullptr) return false;
  device_.turns.start(seat_, alone);

  Flight& started = take_off(entry.packet, std::move(entry.launch));
  Launch& launch = started.launch;
  launch.alone = alone;
  Packet dispatch = started.packet;
  dispatch.completion = started.timed();
  const auto close = [&] {
    started.closes = std::exchange(series, {});
    started.closes.probe->close(outgoing_);
  };

  if (alone) {
    dispatch.header |= kBarrierBit;
    outgoing_.push_back(fence());
    if (opens) {
      open_probe(launch, probe);
    } else if (series.probe != nullptr) {
      launch.record.traced_with = series.first;
      if (const bool paused = launch.record.id == 0; paused) close();
    }
  }
  if (started.signals.mark.handle != 0) {
    const auto header = static_cast<uint16_t>(HSA_PACKET_TYPE_BARRIER_AND | (dispatch.header & kBarrierBit));
    outgoing_.push_back({.header = header, .completion = started.signals.mark});
  }
  outgoing_.push_back(dispatch);
  if (series.probe != nullptr && --series.left == 0) close();
  if (alone) outgoing_.push_back(fence(started.signals.done));
  return true;
}

void Queue::open_probe(Launch& launch, Probe* probe) {
  try {
    probe->open(outgoing_, launch.record.id);
    device_.series = {probe, launch.probes, launch.record.id, device_.dispatches_per_probe()};
  } catch (const std::runtime_error& error) {
    launch.probes->give_back(probe);
    device_.context.recorder.fail(fmt::format("dispatch {}: {}", launch.record.id, error.what()));
  }
}

bool Queue::has_room() {
  if (flown_ - landed_ == flights_.size()) return false;
  try {
    if (idle_signals_.empty()) add_signals();
  } catch (const std::runtime_error&) {
    return false;  // A flight that lands frees its signals.
  }
  return true;
}

Queue::Flight& Queue::take_off(const Packet& packet, Launch&& launch) {
  Flight& next = flight(flown_++);
  next.packet = packet;
  next.launch = std::move(launch);
  next.signals = idle_signals_.back();
  next.closes = {};
  next.rewritten = false;
  idle_signals_.pop_back();
  for (const hsa_signal_t signal : {next.signals.done, next.signals.timer, next.signals.mark}) {
    if (signal.handle != 0) hsa_.core.hsa_signal_silent_store_relaxed_fn(signal, 1);
  }
  return next;
}

}  // namespace aqlprof::tool
