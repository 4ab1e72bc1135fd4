#include "profiler/run/replayed_input.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <future>

namespace aqlprof::run {
namespace {

constexpr const char* kKeepingInput = "cannot keep the standard input for later passes";

bool input_is_pipe() {
  struct stat status {};
  return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

Descriptor nameless_file() {
  std::string name = std::filesystem::temp_directory_path() / "aqlprof-input-XXXXXX";
  Descriptor file(mkostemp(name.data(), O_CLOEXEC), kKeepingInput);
  unlink(name.c_str());
  return file;
}

// False once `stop` is set.
bool wait_for(const Descriptor& file, short event, const Descriptor& stop) {
  pollfd watched[] = {{file.get(), event, 0}, {stop.get(), POLLIN, 0}};
  TEMP_FAILURE_RETRY(poll(watched, 2, -1));
  return watched[1].revents == 0;
}

// Lends the program one buffer of the source at a time, and moves what it has read of it to the recording.
void lend(const Descriptor& source, Descriptor to_program, const Descriptor& recording,
          const Descriptor& stop) {
  // Signals belong to the main thread, which forwards them.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);

  // A pipe with one buffer is writable only when it is empty.
  const int capacity = fcntl(to_program.get(), F_SETPIPE_SZ, 1);
  for (bool running = true; running && wait_for(source, POLLIN, stop);) {
    const ssize_t lent = tee(source.get(), to_program.get(), capacity, SPLICE_F_NONBLOCK);
    if (lent == 0) return;
    if (lent < 0) throw std::system_error(errno, std::generic_category(), kKeepingInput);
    running = wait_for(to_program, POLLOUT, stop);
    int unread = 0;
    ioctl(to_program.get(), FIONREAD, &unread);
    for (ssize_t left = lent - unread; left > 0;) {
      const ssize_t moved = splice(source.get(), nullptr, recording.get(), nullptr, left, 0);
      if (moved <= 0) throw std::system_error(errno, std::generic_category(), kKeepingInput);
      left -= moved;
    }
  }
}

}  // namespace

ReplayedInput::ReplayedInput() : start_(lseek(STDIN_FILENO, 0, SEEK_CUR)), is_pipe_(input_is_pipe()) {}

void ReplayedInput::during(const std::function<void()>& pass) {
  if (!is_pipe_) {
    if (start_ >= 0) lseek(STDIN_FILENO, start_, SEEK_SET);
    pass();
  } else if (recording_.get() < 0) {
    record(pass);
  } else {
    lseek(recording_.get(), 0, SEEK_SET);
    const Redirection input(STDIN_FILENO, recording_);
    pass();
  }
}

void ReplayedInput::record(const std::function<void()>& pass) {
  recording_ = nameless_file();
  const Descriptor source(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), kKeepingInput);
  const Descriptor stop(eventfd(0, EFD_CLOEXEC), kKeepingInput);
  int ends[2] = {-1, -1};
  const bool made = pipe2(ends, O_CLOEXEC) == 0;
  const Descriptor from_us(made ? ends[0] : -1, kKeepingInput);
  const Redirection input(STDIN_FILENO, from_us);

  std::future<void> lender =
      std::async(std::launch::async, lend, std::cref(source), Descriptor(ends[1], kKeepingInput),
                 std::cref(recording_), std::cref(stop));
  try {
    pass();
  } catch (...) {
    eventfd_write(stop.get(), 1);
    throw;
  }
  eventfd_write(stop.get(), 1);
  lender.get();
}

}  // namespace aqlprof::run
