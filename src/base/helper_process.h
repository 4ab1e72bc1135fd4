// A program of ours that works beside us, and talks to us over its standard input.
#pragma once

#include "base/descriptor.h"
#include "base/process.h"

namespace aqlprof {

// It is deaf to Ctrl-C and its like, and is to end when the socket closes.
class HelperProcess {
 public:
  HelperProcess(const std::vector<std::string>& command, const Environment& environment);

  // Closes the socket, and waits.
  ~HelperProcess();

  int socket() const { return socket_.get(); }

 private:
  Descriptor socket_;
  pid_t process_ = 0;
};

}  // namespace aqlprof
