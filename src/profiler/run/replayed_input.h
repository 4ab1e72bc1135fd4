// Gives every pass the same standard input.
#pragma once

#include <functional>

#include "base/descriptor.h"

namespace aqlprof::run {

// A file is rewound. Of a pipe, later passes get what the first one read, and no more is taken from it than
// that: the rest may be meant for a shell's loop. A terminal is left alone.
class ReplayedInput {
 public:
  ReplayedInput();

  // Calls `pass`, which runs the program.
  void during(const std::function<void()>& pass);

 private:
  void record(const std::function<void()>& pass);

  off_t start_;  // negative unless the input is a file
  bool is_pipe_;
  Descriptor recording_;
};

}  // namespace aqlprof::run
