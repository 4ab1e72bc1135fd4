#pragma once

#include <csignal>

namespace aqlprof {

// While it lives, the call that would raise the signal fails with an error instead. Start no program
// meanwhile: it would inherit that.
class IgnoredSignal {
 public:
  explicit IgnoredSignal(int signal) : signal_(signal) {
    struct sigaction ignore = {};
    ignore.sa_handler = SIG_IGN;
    sigaction(signal, &ignore, &previous_);
  }
  ~IgnoredSignal() { sigaction(signal_, &previous_, nullptr); }
  IgnoredSignal(const IgnoredSignal&) = delete;
  IgnoredSignal& operator=(const IgnoredSignal&) = delete;

 private:
  int signal_;
  struct sigaction previous_ = {};
};

}  // namespace aqlprof
