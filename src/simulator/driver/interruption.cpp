#include "simulator/driver/interruption.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace aqlprof::sim::driver {
namespace {

// The signal may have stopped a thread that holds a lock which the answer needs.
constexpr int kLongestHoldMs = 5000;

std::atomic<pid_t> watched_process = 0;  // a forked child has no scheduler to answer
std::atomic<bool> signal_is_held = false;
struct sigaction programs_actions[NSIG];

void hold_back(int signal, siginfo_t* origin, void* context) {
  const int programs_errno = errno;
  signal_is_held = getpid() == watched_process;
  for (int waited = 0; signal_is_held && waited < kLongestHoldMs; ++waited) poll(nullptr, 0, 1);
  errno = programs_errno;

  const struct sigaction& action = programs_actions[signal];
  if (action.sa_handler == SIG_DFL) {
    sigaction(signal, &action, nullptr);
    raise(signal);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, origin, context);
  } else {
    action.sa_handler(signal);
  }
}

}  // namespace

void watch_for_interruption() {
  if (watched_process.exchange(getpid()) != 0) return;
  for (const int signal : {SIGINT, SIGTERM}) {
    sigaction(signal, nullptr, &programs_actions[signal]);
    struct sigaction action = programs_actions[signal];
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_sigaction = hold_back;
    action.sa_flags |= SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
}

void if_interrupted(const std::function<void()>& answer) {
  if (!signal_is_held) return;
  answer();
  signal_is_held = false;
}

}  // namespace aqlprof::sim::driver
