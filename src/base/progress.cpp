#include "base/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/text_output.h"

namespace aqlprof {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

// A job in the background must not write over the user's prompt.
bool is_watched(std::FILE* stream) {
  const pid_t foreground = tcgetpgrp(fileno(stream));
  return isatty(fileno(stream)) != 0 && (foreground <= 0 || foreground == getpgrp());
}

}  // namespace

Progress::Progress(std::string activity, uint64_t total, std::FILE* stream,
                   std::chrono::milliseconds patience)
    : activity_(std::move(activity)),
      total_(total),
      stream_(is_watched(stream) ? stream : nullptr),
      due_(std::chrono::steady_clock::now() + patience) {}

Progress::~Progress() {
  if (shown_) write_to_stream(stream_, kEraseLine);
}

void Progress::look() {
  next_look_ = done_ + total_ / 1000;
  const auto now = std::chrono::steady_clock::now();
  if (now < due_) return;
  due_ = now + std::chrono::milliseconds(200);
  shown_ = true;
  const std::string share = total_ == 0 ? "" : fmt::format(": {}%", 100 * std::min(done_, total_) / total_);
  write_to_stream(stream_, fmt::format("{}aqlprof: {}{}", kEraseLine, activity_, share));
}

}  // namespace aqlprof
