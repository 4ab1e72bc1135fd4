// File descriptors that close themselves.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace aqlprof {

class Descriptor {
 public:
  Descriptor() = default;
  // Takes the result of a system call, and throws with `purpose` if that failed.
  Descriptor(int number, const char* purpose) : number_(number) {
    if (number < 0) throw std::system_error(errno, std::generic_category(), purpose);
    // A standard stream that our caller has closed must stay free for a Redirection.
    if (number <= STDERR_FILENO) {
      number_ = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
      close(number);
    }
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }

 private:
  int number_ = -1;
};

// While it lives, the standard stream `stream` is `replacement`, for us and for the programs that we start.
class Redirection {
 public:
  Redirection(int stream, const Descriptor& replacement)
      : stream_(stream), flags_(fcntl(stream, F_GETFD)), original_(fcntl(stream, F_DUPFD_CLOEXEC, 3)) {
    dup2(replacement.get(), stream);
  }
  ~Redirection() {
    if (original_ < 0) {
      close(stream_);
    } else {
      dup3(original_, stream_, (flags_ & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
      close(original_);
    }
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;

 private:
  int stream_;
  int flags_;
  int original_;  // negative if the stream was closed
};

}  // namespace aqlprof
