// Text that is written in many small pieces, and passed on in large ones.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <iterator>
#include <string>
#include <string_view>

#include "base/stream.h"

namespace aqlprof {

class TextOutput {
 public:
  virtual ~TextOutput() = default;

  void write(std::string_view text) {
    pending_ += text;
    if (pending_.size() >= kPieceSize) flush();
  }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(pending_), format, std::forward<Args>(args)...);
    if (pending_.size() >= kPieceSize) flush();
  }

  void flush() {
    deliver(pending_);
    pending_.clear();
  }

 protected:
  virtual void deliver(std::string_view text) = 0;

  std::string pending_;

 private:
  static constexpr size_t kPieceSize = 64 << 10;
};

// For stdout or stderr. A failure stays in the stream's error flag, so that it stops no other output. A
// reader that has left is no failure.
void write_to_stream(std::FILE* stream, std::string_view text);

class StreamOutput : public TextOutput {
 public:
  explicit StreamOutput(std::FILE* stream) : stream_(stream) {}

 private:
  void deliver(std::string_view text) override { write_to_stream(stream_, text); }

  std::FILE* stream_;
};

class TextInMemory : public TextOutput {
 public:
  std::string take() {
    flush();
    return std::move(text_);
  }

 private:
  void deliver(std::string_view text) override { text_ += text; }

  std::string text_;
};

// Text that must wait while other text is being written. A long one waits on disk.
class WaitingText : public TextOutput {
 public:
  void move_to(TextOutput& out);

 private:
  void deliver(std::string_view text) override;

  File overflow_;
};

}  // namespace aqlprof
