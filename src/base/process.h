// Runs a program in the foreground, so that to its caller we behave as the program itself would.
#pragma once

#include <sys/types.h>

#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace aqlprof {

// Variables that a child gets in addition to ours, or in place of them.
using Environment = std::map<std::string, std::string>;

// Add to a colon-separated list. It starts from the value in `environment`, or else from our own.
void prepend_to_list(Environment& environment, const std::string& variable, const std::string& item);
void append_to_list(Environment& environment, const std::string& variable, const std::string& item);

struct Ending {
  int code = 0;              // 128 + the signal, if one ended the program
  int signal = 0;            // 0 if it exited
  bool interrupted = false;  // somebody asked us to stop meanwhile, whatever the program made of that
};

// A program could not be started. `code` is what a shell would exit with: 127 or 126.
struct StartError : std::runtime_error {
  StartError(const std::string& program, int error);
  int code;
};

// Searches PATH, uses no shell, and waits. Signals that are sent to us meanwhile go on to the program.
Ending run_process(const std::vector<std::string>& command, const Environment& environment);

// While it lives, processes that a program leaves behind become our children, so that we can see them.
class Orphans {
 public:
  Orphans();
  ~Orphans();
  Orphans(const Orphans&) = delete;
  Orphans& operator=(const Orphans&) = delete;

  // Each as "PID (NAME)". Helpers that end with their program get a moment to do so.
  std::vector<std::string> still_running() const;

 private:
  std::set<pid_t> earlier_;
};

// Makes a closed pipe an error of the write, and not our end. The programs that we start are not affected.
void survive_closed_pipes();

// Keeps our files from taking the numbers of closed standard streams. Programs still find those closed.
void reserve_closed_streams();

// Dies of the signal that ended the program, if one did; else returns its code. Clean up first.
int pass_on(Ending ending);

}  // namespace aqlprof
