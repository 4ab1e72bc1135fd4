// Each thread's open calls and ranges, and the buffers in which their records wait for the file.
//
// Threads share nothing on the way of a call: each has its own buffer, and takes its ids in blocks.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <ctime>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profiler/records/job.h"
#include "profiler/records/span_batch.h"
#include "profiler/tool/host/gate.h"
#include "profiler/tool/host/ticker.h"
#include "profiler/tool/recorder.h"

namespace aqlprof::tool {

// The clock of all records, in nanoseconds.
inline uint64_t boot_time() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

// What the arguments of a HIP call say.
struct CallArguments {
  uint32_t stream = 0;
  const void* source = nullptr;  // of a copy, unless the program has registered it
  const void* destination = nullptr;
};

// Who asks for a dispatch, a copy or an allocation.
struct Origin {
  uint32_t thread = 0;
  bool collected = true;
  uint64_t correlation = 0;  // of the outermost open call that is traced, or else of any
  CallArguments arguments;   // of the outermost open call
  std::string range;
};

// Safe from many threads.
class CallLog {
 public:
  CallLog(Recorder& recorder, const records::HostJob& job, uint64_t process_start);
  ~CallLog();
  CallLog(const CallLog&) = delete;
  CallLog& operator=(const CallLog&) = delete;

  bool wants(records::Domain domain) const { return (domains_ >> static_cast<unsigned>(domain) & 1) != 0; }

  // The name must last. leave() returns `keepsake`.
  void enter(records::Domain domain, std::string_view name, const CallArguments& arguments = {},
             void* keepsake = nullptr);
  void* leave();

  // As in ROCTx: levels are from 0, and -1 if no range is open.
  void mark(std::string_view message);
  int push_range(std::string_view message);
  int pop_range();

  // `id` is the one that the program knows the range by; if 0, one is made up. Returns it.
  uint64_t start_range(std::string_view message, uint64_t id);
  void stop_range(uint64_t id);

  Origin origin();

  // Outside any call, a new id. 0 if the job follows nothing.
  uint64_t correlation_of(const Origin& origin);

  void add(const records::Record& record);

  // Writes what is buffered. A thread that is in the middle of a record is passed over.
  void flush();

  // For the end of the process: ends this thread's ranges and the started ones, and buffers no more.
  void finish();

  Gate gate;

 private:
  struct Call {
    records::Domain domain{};
    bool recorded = false;
    std::string_view name;
    uint64_t correlation = 0;
    uint64_t start = 0;
    CallArguments arguments;
    void* keepsake = nullptr;
  };

  struct Range {
    records::SpanView span;  // without its name
    std::string name;
    bool recorded = false;
  };

  struct alignas(64) Thread {
    CallLog* log = nullptr;
    uint32_t id = 0;
    uint64_t next_correlation = 0;
    uint64_t end_correlation = 0;
    std::vector<Call> calls;
    std::vector<Range> ranges;  // Those past `open_ranges` stay, so that a push allocates nothing.
    size_t open_ranges = 0;
    std::mutex mutex;  // guards the next two
    records::SpanPacker spans;
    std::string bytes;  // of other records

    uint64_t innermost() const;
  };

  Thread& this_thread();
  Thread& add_thread();
  static void retire(void* thread);
  uint64_t new_correlation(Thread& thread);
  void open_range(Thread& thread, std::string_view message, Range& range);
  void close_range(Thread& thread, Range& range, uint64_t end);
  void append(Thread& thread, const records::SpanView& span);
  void write_if_due(Thread& thread);
  void write_out(Thread& thread);

  Recorder& recorder_;
  const bool follows_;
  const uint64_t serial_;  // tells this log from that of a forked child's parent
  uint32_t domains_ = 0;
  std::atomic<bool> finished_ = false;
  std::atomic<uint64_t> correlations_ = 0;
  pthread_key_t retirement_{};

  std::mutex mutex_;  // guards the next two
  std::list<Thread> threads_;
  std::unordered_map<uint64_t, Range> started_;

  std::optional<Ticker> flusher_;
};

}  // namespace aqlprof::tool
