#include "simulator/execute/grid_run.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace aqlprof::sim::execute {
namespace {

using namespace std::chrono_literals;

// So many workgroups may have ended and wait to retire, unless the one before them waits for a later one.
constexpr size_t kMostUnretired = 256;
// A workgroup makes way this often even if it shows no sign of waiting.
constexpr uint32_t kSlicesPerTurn = 64;
// The host may yet send the copy, or the kernel, that stuck workgroups wait for.
constexpr auto kDeadlockPatience = 5s;
constexpr auto kStuckNap = 100us;

// When a workgroup of any dispatch last did more than go round in circles. Guarded by the workers' lock.
std::chrono::steady_clock::time_point last_progress;

// Lets go of a lock for as long as it lives.
class Unlocked {
 public:
  explicit Unlocked(WorkLock& lock) : lock_(lock) { lock_.unlock(); }
  ~Unlocked() { lock_.lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  WorkLock& lock_;
};

}  // namespace

GridRun::GridRun(const Launch& launch, std::vector<Observer*> observers, Code& code,
                 Surroundings& surroundings, GridBarriers& grid_barriers)
    : launch_(launch),
      observers_(std::move(observers)),
      code_(code),
      surroundings_(surroundings),
      grid_barriers_(grid_barriers) {
  for (size_t axis = 0; axis < 3; ++axis) {
    groups_[axis] = (uint64_t{launch.grid[axis]} + launch.workgroup[axis] - 1) / launch.workgroup[axis];
    total_ *= groups_[axis];
  }
}

Workgroup GridRun::workgroup(uint64_t number) const {
  Workgroup group{.number = number, .wave_size = launch_.kernel.wave_size()};
  for (size_t axis = 0; axis < 3; number /= groups_[axis++]) {
    group.id[axis] = number % groups_[axis];
    group.size[axis] =
        std::min(launch_.workgroup[axis], launch_.grid[axis] - group.id[axis] * launch_.workgroup[axis]);
  }
  group.waves = (group.items() + group.wave_size - 1) / group.wave_size;
  return group;
}

bool GridRun::can_admit() const {
  return admitted_ < total_ && resident_ < std::max(launch_.resident_workgroups, 1U) &&
         (admit_next_ || unretired_.size() < kMostUnretired);
}

// A grid with no workgroups has to be ended too.
bool GridRun::has_work() const {
  if (launch_.one_at_a_time && workers_ != 0) return false;
  return can_admit() || !ready_.empty() || (workers_ == 0 && resident_ == 0 && !ended_);
}

void GridRun::work(WorkLock& lock) {
  ++workers_;
  if (can_admit() && (admit_next_ || ready_.empty())) {
    admit_next_ = false;
    ++resident_;
    run(unretired_.emplace_back(Group{admitted_++}), true, lock);
  } else if (!ready_.empty()) {
    Group& group = *ready_.front();
    ready_.pop_front();
    run(group, false, lock);
  }
  retire(lock);
  Workers& all = Workers::of_process();
  if (--workers_ == 0 && resident_ == 0 && admitted_ >= total_) {
    ended_ = true;
    all.remove(*this);
    all.announce_change();
    const Unlocked unlocked(lock);
    surroundings_.finished();
  } else if (ended_) {
    all.announce_change();
  }
}

void GridRun::run(Group& group, bool is_new, WorkLock& lock) {
  if (group.number >= total_) return end(group);
  try {
    const Workgroup shape = workgroup(group.number);
    if (is_new) {
      if (!start_) start_.emplace(code_.architecture(), launch_, surroundings_);
      if (spare_.empty())
        spare_.push_back(
            std::make_unique<Interpreter>(launch_, *start_, code_, surroundings_, grid_barriers_));
      group.interpreter = std::move(spare_.back());
      spare_.pop_back();
      for (Observer* observer : observers_) {
        if (auto watcher = observer->watch(shape)) group.watchers.push_back(std::move(watcher));
      }
    }
    const Progress progress = [&] {
      const Unlocked unlocked(lock);
      if (is_new) group.interpreter->start(shape, group.watchers);
      return group.interpreter->run_slice();
    }();
    return judge(group, progress, lock);
  } catch (...) {
    fail(group.number);
  }
  end(group);
}

void GridRun::judge(Group& group, Progress progress, WorkLock& lock) {
  const auto now = std::chrono::steady_clock::now();
  if (progress != Progress::kStuck) last_progress = now;
  const bool turn_is_over = progress != Progress::kWorking || ++group.slices % kSlicesPerTurn == 0;
  if (progress == Progress::kEnded) return end(group);
  // After a failure, those before it may still find an earlier one, but not wait for those that were dropped.
  if (failure_ && turn_is_over) return end(group);

  if (progress == Progress::kStuck) {
    const auto oldest =
        std::ranges::find_if(unretired_, [](const Group& other) { return other.interpreter != nullptr; });
    if (now - last_progress > kDeadlockPatience && &*oldest == &group) {
      throw Report{"deadlock: every running workgroup waits for memory that nothing changes",
                   group.interpreter->position()};
    }
    if (now - last_progress > 10ms) {
      const Unlocked unlocked(lock);
      std::this_thread::sleep_for(kStuckNap);
    }
  }
  admit_next_ |= turn_is_over;
  if (turn_is_over) Workers::of_process().announce_change();
  turn_is_over ? ready_.push_back(&group) : ready_.push_front(&group);
}

void GridRun::end(Group& group) {
  if (group.interpreter) spare_.push_back(std::move(group.interpreter));
  --resident_;
}

// Takes the exception that is being handled.
void GridRun::fail(uint64_t number) {
  if (number >= total_) return;
  total_ = number;
  const Site entry{.address = launch_.kernel_address + launch_.kernel.entry_offset,
                   .workgroup = workgroup(number).id};
  try {
    throw;
  } catch (const Report& report) {
    failure_ = report;
  } catch (const Violation& violation) {
    failure_ = {violation.problem, entry, violation.other, violation.address};
  } catch (const std::exception& error) {
    failure_ = {std::string("the simulator cannot go on: ") + error.what(), entry};
  }
}

void GridRun::retire(WorkLock& lock) {
  if (std::exchange(retiring_, true)) return;
  while (!unretired_.empty() && !unretired_.front().interpreter) {
    const bool was_full = unretired_.size() >= kMostUnretired;
    Group group = std::move(unretired_.front());
    unretired_.pop_front();
    if (was_full) Workers::of_process().announce_change();
    if (group.number >= total_ || group.watchers.empty()) continue;
    try {
      const Unlocked unlocked(lock);
      for (const auto& watcher : group.watchers) watcher->retire();
      group.watchers.clear();
    } catch (...) {
      fail(group.number);
    }
  }
  retiring_ = false;
}

std::optional<Site> GridRun::position() const {
  for (const Group& group : unretired_) {
    if (group.interpreter) return group.interpreter->position();
  }
  return std::nullopt;
}

void GridRun::cancel(WorkLock& lock) {
  total_ = 0;
  ended_ = true;
  Workers& all = Workers::of_process();
  all.remove(*this);
  while (workers_ != 0) all.await_change(lock);
  // Observers may go once this returns, and a worker may hold the last reference to the rest.
  ready_.clear();
  unretired_.clear();
}

}  // namespace aqlprof::sim::execute
