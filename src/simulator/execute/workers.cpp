#include "simulator/execute/workers.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <cfenv>
#include <utility>

#include "base/deaf_thread.h"

namespace aqlprof::sim::execute {

Workers& Workers::of_process() {
  static Workers* workers = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&of_process()) Workers; });
    return new Workers;
  }();
  return *workers;
}

void Workers::add(std::shared_ptr<Job> job) {
  if (!std::exchange(started_, true)) start_threads();
  jobs_.push_back(std::move(job));
  announce_change();
}

void Workers::remove(const Job& job) {
  std::erase_if(jobs_, [&](const auto& other) { return other.get() == &job; });
}

void Workers::pause(WorkLock& lock) {
  ++pauses_;
  changed_.wait(lock, [&] { return busy_ == 0; });
}

void Workers::resume() {
  if (--pauses_ == 0 && !jobs_.empty()) announce_change();
}

void Workers::start_threads() {
  cpu_set_t cores;
  const int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  for (int i = 0; i < count; ++i) start_deaf_thread([this] { serve(); }).detach();
}

void Workers::serve() {
  pthread_setname_np(pthread_self(), "aqlprof-execute");
  // A program that is built with -ffast-math flushes denormals, and its threads inherit that.
  std::fesetenv(FE_DFL_ENV);
  for (WorkLock lock(mutex_);;) {
    const auto next = std::ranges::find_if(jobs_, &Job::has_work);
    if (pauses_ != 0 || next == jobs_.end()) {
      await_change(lock);
      continue;
    }
    const std::shared_ptr<Job> job = *next;
    std::rotate(next, next + 1, jobs_.end());
    ++busy_;
    job->work(lock);
    if (--busy_ == 0 && pauses_ != 0) announce_change();
  }
}

}  // namespace aqlprof::sim::execute
