// The threads that stand for the compute units of all of a process's GPUs.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

namespace aqlprof::sim::execute {

using WorkLock = std::unique_lock<std::mutex>;

// Its state is guarded by the workers' lock.
class Job {
 public:
  virtual ~Job() = default;

  virtual bool has_work() const = 0;
  // Does a little of it, and may let go of the lock meanwhile.
  virtual void work(WorkLock& lock) = 0;
};

class Workers {
 public:
  // Never destroyed. A forked child gets its own.
  static Workers& of_process();

  [[nodiscard]] WorkLock lock() { return WorkLock(mutex_); }

  // All of these need the lock.
  void add(std::shared_ptr<Job> job);
  void remove(const Job& job);
  void announce_change() { changed_.notify_all(); }
  void await_change(WorkLock& lock) { changed_.wait(lock); }
  void pause(WorkLock& lock);
  void resume();

 private:
  void start_threads();
  [[noreturn]] void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Job>> jobs_;  // the next to have a turn is first
  bool started_ = false;
  uint32_t busy_ = 0;
  uint32_t pauses_ = 0;
};

}  // namespace aqlprof::sim::execute
