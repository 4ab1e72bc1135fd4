// A thread that takes no signals but its own faults. The rest must go to the threads that expect them.
#pragma once

#include <pthread.h>

#include <csignal>
#include <memory>
#include <thread>

namespace aqlprof {

template <typename Work>
std::thread start_deaf_thread(Work work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigdelset(&all, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> guard(&before, restore);
  return std::thread(work);
}

}  // namespace aqlprof
