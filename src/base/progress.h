// A line that says how far long work has come.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>

namespace aqlprof {

// Appears only on a terminal, and only once the work has taken `patience`. It leaves nothing behind.
class Progress {
 public:
  // `total` is in any unit, and 0 if unknown.
  Progress(std::string activity, uint64_t total, std::FILE* stream = stderr,
           std::chrono::milliseconds patience = std::chrono::seconds(1));
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // Cheap enough to call for every record.
  void advance(uint64_t amount = 1) {
    done_ += amount;
    if (stream_ != nullptr && done_ >= next_look_) look();
  }

 private:
  void look();

  std::string activity_;
  uint64_t total_;
  std::FILE* stream_;  // null if it is no terminal
  std::chrono::steady_clock::time_point due_;
  uint64_t done_ = 0;
  uint64_t next_look_ = 0;
  bool shown_ = false;
};

}  // namespace aqlprof
