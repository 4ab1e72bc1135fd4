// The process's record file, its series of ids, and the tool's voice on stderr.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "profiler/records/records.h"

namespace aqlprof::tool {

// Prints one line on stderr.
void say(std::string_view text);

// Lives as long as the process, so that ids go on when the runtime is started again. Safe from many threads.
class Recorder {
 public:
  // Throws std::system_error. Later failures are printed and noted in the file, and the application goes on.
  Recorder(const std::filesystem::path& folder, const records::Process& process);

  const std::filesystem::path& path() const { return writer_.path(); }

  void write(std::string_view bytes);
  void add(const records::Record& record);
  void warn(const std::string& text);
  void fail(const std::string& text);

  // From 0, and different in each process of the pass that asks, before and after an exec.
  uint64_t claim_process_number() const;

  uint64_t new_dispatch_id() { return ++dispatches_; }
  uint64_t new_code_object_id() { return ++code_objects_; }
  uint32_t new_queue_id() { return ++queues_; }
  uint32_t new_kernel_id() { return ++kernels_; }
  uint32_t new_layout_id() { return ++layouts_; }

 private:
  records::RecordWriter writer_;
  std::atomic<bool> broken_ = false;
  std::atomic<uint64_t> dispatches_ = 0;
  std::atomic<uint64_t> code_objects_ = 0;
  std::atomic<uint32_t> queues_ = 0;
  std::atomic<uint32_t> kernels_ = 0;
  std::atomic<uint32_t> layouts_ = 0;
};

}  // namespace aqlprof::tool
