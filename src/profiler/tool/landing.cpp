// A Queue's way back: from the GPU's signal to the record, and to the application's own signal.
#include <fmt/core.h>
#include <hsa/amd_hsa_signal.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "profiler/tool/queue.h"

namespace aqlprof::tool {
namespace {

using LandingClock = std::chrono::steady_clock;

constexpr std::chrono::seconds kDrainPatience(1);

// As long as ROCR spins in a wait before it sleeps.
constexpr uint64_t kLongestHelpUs = 200;

// After this many waits in a row the watcher dozes. If the habit ends, one dispatch lands up to two naps
// late.
constexpr uint32_t kHabit = 8;
constexpr std::chrono::microseconds kNap(500);

bool is_met(const SignalWait& wait, hsa_signal_value_t value) {
  switch (wait.condition) {
    case HSA_SIGNAL_CONDITION_EQ:
      return value == wait.value;
    case HSA_SIGNAL_CONDITION_NE:
      return value != wait.value;
    case HSA_SIGNAL_CONDITION_LT:
      return value < wait.value;
    default:
      return value >= wait.value;
  }
}

const amd_signal_t& inside(hsa_signal_t signal) {
  return *reinterpret_cast<const amd_signal_t*>(signal.handle);
}

}  // namespace

bool Queue::is_helped() const { return streak_ >= kHabit; }

// Ends the watcher's dozing.
void Queue::rouse() {
  if (std::exchange(streak_, 0) >= kHabit) wake_.notify_one();
}

void Queue::help(const SignalWait& wait) {
  // This thread may hold the lock, if it is in another profiler's interceptor.
  Lock lock(device_.mutex, std::try_to_lock);
  if (!lock || closing_) return;
  if (wait.signal.handle != newest_.handle) {
    if (in_air()) rouse();
    return;
  }
  if (!std::exchange(newest_awaited_, true) && !is_helped() && ++streak_ == kHabit) wake_.notify_one();

  const uint64_t longest = hsa_.clock_hz * kLongestHelpUs / 1'000'000;
  while (in_air() && !landing_ && !closing_ && wait.signal.handle == newest_.handle &&
         !is_met(wait, hsa_.core.hsa_signal_load_relaxed_fn(wait.signal))) {
    const uint64_t before = landed_;
    land_finished(lock, std::min(wait.timeout, longest), HSA_WAIT_STATE_ACTIVE);
    if (landed_ == before) break;
  }
  if (closing_ || (in_air() && !landing_)) {
    streak_ = 0;
    wake_.notify_all();
  }
}

void Queue::watch() {
  Lock lock(device_.mutex);
  while (!closing_) {
    if (is_helped() && !(in_air() && newest_awaited_ && !landing_)) {
      doze(lock);
    } else if (in_air() && !landing_) {
      await_oldest(lock);
    } else {
      wake_.wait(lock);
    }
  }
}

void Queue::doze(Lock& lock) {
  const uint64_t flown = flown_;
  if (wake_.wait_for(lock, kNap) == std::cv_status::timeout && (flown_ == flown || landed_ < flown))
    streak_ = 0;
}

void Queue::await_oldest(Lock& lock) {
  const uint64_t oldest = landed_;
  const auto since = LandingClock::now();
  const std::chrono::duration<double> patience(device_.context.job.stall_seconds);
  bool named = !flight(oldest).is_dispatch();
  while (true) {
    land_finished(lock, hsa_.clock_hz / 10, HSA_WAIT_STATE_BLOCKED);
    if (closing_ || landed_ != oldest) return;
    if (named || LandingClock::now() - since < patience) continue;
    named = device_.report_stall(flight(oldest).launch, device_.turns.waiting_besides(seat_));
  }
}

bool Queue::has_finished(const Flight& flight) const {
  return hsa_.core.hsa_signal_load_scacquire_fn(flight.signals.done) < 1;
}

// Flights are read without the lock: nobody else touches one before it has landed.
void Queue::land_finished(Lock& lock, uint64_t timeout, hsa_wait_state_t state) {
  landing_ = true;
  const uint64_t first = landed_;
  const uint64_t flown = flown_;
  lock.unlock();

  // One signal at a time: ROCR 7.0's hsa_amd_signal_wait_any indexes out of bounds when it times out.
  if (!has_finished(flight(first))) {
    hsa_.core.hsa_signal_wait_scacquire_fn(flight(first).signals.done, HSA_SIGNAL_CONDITION_LT, 1, timeout,
                                           state);
  }
  uint64_t end = first;
  while (end != flown && has_finished(flight(end))) ++end;

  bytes_.clear();
  for (uint64_t number = first; number != end; ++number) record(number);
  device_.context.recorder.write(bytes_);
  for (uint64_t number = first; number != end; ++number) {
    const Flight& finished = flight(number);
    if (const hsa_signal_t signal = finished.packet.completion; signal.handle != 0) {
      const amd_signal_t& timed = inside(finished.timed());
      device_.complete(signal, finished.rewritten ? inside(finished.signals.mark).end_ts : timed.start_ts,
                       timed.end_ts);
    }
  }

  lock.lock();
  landing_ = false;
  while (landed_ != end) land();
  advance();
  advance_line();
}

void Queue::record(uint64_t number) {
  const Flight& finished = flight(number);
  if (!finished.is_dispatch()) return;
  auto& dispatch = std::get<records::Dispatch>(record_) = finished.launch.record;
  const auto times = [&](hsa_signal_t signal) {
    hsa_amd_profiling_dispatch_time_t time{};
    hsa_.check(hsa_.amd.get_dispatch_time(device_.agent, signal, &time), "cannot read its times");
    return time;
  };
  try {
    const hsa_amd_profiling_dispatch_time_t time = times(finished.timed());
    dispatch.start = hsa_.nanoseconds(finished.rewritten ? times(finished.signals.mark).end : time.start);
    dispatch.end = hsa_.nanoseconds(time.end);
    if (finished.closes.probe != nullptr && number != cut_short_) finished.closes.probe->collect(dispatch);
  } catch (const std::runtime_error& error) {
    dispatch.values.clear();
    device_.context.recorder.fail(fmt::format("dispatch {}: {}", dispatch.id, error.what()));
  }
  if (dispatch.id != 0) records::encode(record_, bytes_);
}

void Queue::land() {
  const Flight& oldest = flight(landed_++);
  idle_signals_.push_back(oldest.signals);
  if (oldest.is_dispatch()) {
    device_.turns.finish(seat_, oldest.launch.alone);
    if (oldest.closes.probe != nullptr) oldest.closes.pool->give_back(oldest.closes.probe);
    ++finished_;
  } else {
    checking_ = false;
    unchecked_ = 0;
  }
}

std::vector<Queue*> Queue::drain(std::span<Queue* const> queues) {
  std::vector<std::pair<Queue*, uint64_t>> ends;
  for (Queue* queue : queues) ends.emplace_back(queue, queue->submitted_);
  uint64_t least = UINT64_MAX;
  for (auto moved = LandingClock::now(); LandingClock::now() - moved < kDrainPatience;) {
    uint64_t left = 0;
    std::erase_if(ends, [&](const auto& end) {
      const uint64_t finished = std::min<uint64_t>(end.first->finished_, end.second);
      left += end.second - finished;
      return finished == end.second;
    });
    if (ends.empty()) break;
    if (std::exchange(least, left) != left) moved = LandingClock::now();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  std::vector<Queue*> stuck;
  for (const auto& [queue, end] : ends) {
    const uint64_t finished = queue->finished_;
    if (finished >= end) continue;
    queue->device_.context.recorder.warn(
        fmt::format("the program did not wait for the last {} packet(s) of queue {}; dispatches among them "
                    "are not recorded",
                    end - finished, queue->id_));
    stuck.push_back(queue);
  }
  return stuck;
}

// Left running, the counters or the trace would spoil the next profile of this GPU, in any process.
void Queue::close_running_probe() {
  uint64_t running = landed_;
  while (running != flown_ && has_finished(flight(running))) ++running;
  for (uint64_t number = running; number != flown_; ++number) {
    const Flight& later = flight(number);
    if (later.closes.probe == nullptr) continue;
    // Otherwise its start is still in the ring.
    const bool has_started = number == running || later.closes.first != later.launch.record.id;
    if (has_started && cut_short_.exchange(number) != number) device_.close_aside(*later.closes.probe);
    break;
  }
}

void Queue::cut_short() {
  if (const Lock lock(device_.mutex, std::try_to_lock); lock) close_running_probe();
}

void Queue::stop() {
  Lock lock(device_.mutex);
  if (std::exchange(closing_, true)) return;
  lock.unlock();
  wake_.notify_one();
  watcher_.join();

  lock.lock();
  wake_.wait(lock, [this] { return !landing_; });
  if (in_air()) {
    // Packets that are abandoned must not go on to write into probes that other queues will use.
    hsa_.core.hsa_queue_inactivate_fn(hardware_->get());
    close_running_probe();
  }
  while (in_air()) land();
  finished_ = submitted_.load();
  if (device_.last_used == this) device_.last_used = nullptr;
  device_.turns.leave(seat_);
  advance_line();
}

}  // namespace aqlprof::tool
