#include "base/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>

#include "base/helper_process.h"

namespace aqlprof {
namespace {

constexpr int kSignalled = 128;

std::string current_value(const Environment& environment, const std::string& variable) {
  if (environment.contains(variable)) return environment.at(variable);
  const char* inherited = std::getenv(variable.c_str());
  return inherited != nullptr ? inherited : "";
}

std::vector<std::string> assignments(const Environment& environment) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!environment.contains({*entry, std::strcspn(*entry, "=")})) all.emplace_back(*entry);
  }
  for (const auto& [name, value] : environment) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

volatile std::sig_atomic_t running_child = 0;
volatile std::sig_atomic_t interrupted = 0;

void forward_signal(int signal, siginfo_t* origin, void* /*context*/) {
  // A terminal sends its keys to the whole process group, so the child has those already.
  const bool typed = origin->si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
  if (!typed && running_child != 0) kill(running_child, signal);
  if (signal == SIGINT || signal == SIGTERM) interrupted = 1;
}

// Holds signals back until there is a child to take them, and forwards them for as long as it lives.
class SignalRelay {
 public:
  SignalRelay() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
      sigaddset(&held, signal);
      sigaction(signal, nullptr, &previous_[signal]);
    }
    pthread_sigmask(SIG_BLOCK, &held, &mask_);
    // Where SIGCHLD is ignored, the kernel discards the child's status.
    previous_[SIGCHLD].sa_handler = std::signal(SIGCHLD, SIG_DFL);
  }

  ~SignalRelay() {
    running_child = 0;
    for (const auto& [signal, action] : previous_) sigaction(signal, &action, nullptr);
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

  const sigset_t& original_mask() const { return mask_; }

  void forward_to(pid_t child) {
    running_child = child;
    interrupted = 0;
    struct sigaction action {};
    action.sa_sigaction = forward_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const auto& [signal, unused] : previous_) {
      if (signal != SIGCHLD) sigaction(signal, &action, nullptr);
    }
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  std::map<int, struct sigaction> previous_;
  sigset_t mask_{};
};

pid_t start_child(const std::vector<std::string>& command, const Environment& environment,
                  const sigset_t& blocked) {
  const std::vector<std::string> variables = assignments(environment);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.at(0).c_str(), nullptr, &attributes,
                                 pointers_to(command).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw StartError(command[0], error);
  return child;
}

bool adopting = false;

// The kernel gives orphans to the first thread.
std::set<pid_t> children() {
  std::ifstream list(fmt::format("/proc/self/task/{}/children", getpid()));
  return {std::istream_iterator<pid_t>(list), {}};
}

}  // namespace

void prepend_to_list(Environment& environment, const std::string& variable, const std::string& item) {
  const std::string list = current_value(environment, variable);
  environment[variable] = list.empty() ? item : item + ':' + list;
}

void append_to_list(Environment& environment, const std::string& variable, const std::string& item) {
  const std::string list = current_value(environment, variable);
  environment[variable] = list.empty() ? item : list + ':' + item;
}

StartError::StartError(const std::string& program, int error)
    : std::runtime_error(fmt::format("cannot run {}: {}", program, std::strerror(error))),
      code(error == ENOENT ? 127 : 126) {}

Ending run_process(const std::vector<std::string>& command, const Environment& environment) {
  std::fflush(nullptr);
  SignalRelay relay;
  const pid_t child = start_child(command, environment, relay.original_mask());
  relay.forward_to(child);
  int status = 0;
  // Orphans are reaped as they end, as init would: a script may be waiting for one to go.
  for (pid_t ended = 0; ended != child && ended >= 0;) {
    ended = TEMP_FAILURE_RETRY(waitpid(adopting ? -1 : child, &status, 0));
  }
  if (WIFSIGNALED(status)) return {kSignalled + WTERMSIG(status), WTERMSIG(status), interrupted != 0};
  return {WEXITSTATUS(status), 0, interrupted != 0};
}

HelperProcess::HelperProcess(const std::vector<std::string>& command, const Environment& environment) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
  socket_ = Descriptor(ends[0], "cannot make a socket");
  const Descriptor its_end(ends[1], "");
  const Redirection input(STDIN_FILENO, its_end);
  sigset_t unheard;
  sigemptyset(&unheard);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE}) sigaddset(&unheard, signal);
  process_ = start_child(command, environment, unheard);
}

HelperProcess::~HelperProcess() {
  socket_ = {};
  TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
}

Orphans::Orphans() : earlier_(children()) { adopting = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0; }

Orphans::~Orphans() {
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  adopting = false;
}

std::vector<std::string> Orphans::still_running() const {
  constexpr int kLooks = 50;
  constexpr useconds_t kPause = 10'000;
  for (int look = 1;; ++look) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    std::vector<std::string> running;
    for (const pid_t child : children()) {
      if (earlier_.contains(child)) continue;
      std::string name;
      std::getline(std::ifstream(fmt::format("/proc/{}/comm", child)), name);
      running.push_back(fmt::format("{} ({})", child, name));
    }
    if (running.empty() || look == kLooks) return running;
    usleep(kPause);
  }
}

// Unlike SIG_IGN, a handler is not inherited.
void survive_closed_pipes() {
  if (std::signal(SIGPIPE, [](int) {}) == SIG_IGN) std::signal(SIGPIPE, SIG_IGN);
}

void reserve_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Results that cannot be printed stay an error, and notices do not.
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", (stream == STDERR_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
  }
}

int pass_on(Ending ending) {
  if (ending.signal != 0) {
    std::fflush(nullptr);
    // Our core file would replace the program's.
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(ending.signal, SIG_DFL);
    std::raise(ending.signal);
  }
  return ending.code;
}

}  // namespace aqlprof
