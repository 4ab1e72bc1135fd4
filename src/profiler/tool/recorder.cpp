#include "profiler/tool/recorder.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>

#include "base/escape.h"

namespace aqlprof::tool {

void say(std::string_view text) { std::fprintf(stderr, "aqlprof: %s\n", terminal_text(text).c_str()); }

Recorder::Recorder(const std::filesystem::path& folder, const records::Process& process)
    : writer_(folder, process.pid) {
  writer_.add(process);
}

uint64_t Recorder::claim_process_number() const {
  const int file =
      open((path().parent_path() / "processes").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) return 0;
  const off_t count = ::write(file, "\n", 1) == 1 ? lseek(file, 0, SEEK_CUR) : 1;
  close(file);
  return count - 1;
}

void Recorder::write(std::string_view bytes) {
  // Nothing may follow half a record.
  if (broken_) return;
  try {
    writer_.write(bytes);
  } catch (const std::system_error& error) {
    if (!broken_.exchange(true)) say(std::string(error.what()) + "; no later dispatch is recorded");
  }
}

void Recorder::add(const records::Record& record) {
  std::string bytes;
  records::encode(record, bytes);
  write(bytes);
}

void Recorder::warn(const std::string& text) {
  say("warning: " + text);
  add(records::Notice{false, text});
}

void Recorder::fail(const std::string& text) {
  say(text);
  add(records::Notice{true, text});
}

}  // namespace aqlprof::tool
