// What the tool writes: one append-only file for each process that starts the HSA runtime.
//
// Order: Process comes first. A GpuSeen, Layout or Kernel comes before every record that names it, and a
// trace's TraceFiles come just before its last dispatch, or later if the program ended first. Dispatches are
// in the order in which they finished. For one queue that is the order of `id`; between queues and GPUs there
// is no bound on how far they stray from it. A thread's spans and allocations are in the order in which they
// ended; they and the copies are in no order with other records.
//
// A dispatch is in the file before the application can see, through any signal, that it has finished.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/descriptor.h"
#include "profiler/metrics/counter.h"
#include "profiler/records/domain.h"
#include "profiler/records/span_batch.h"

namespace aqlprof::records {

// Changes only if old readers would go wrong. The format grows without that: a reader skips new kinds of
// record and new fields at a record's end, and gives absent fields the defaults below.
inline constexpr uint32_t kRecordsVersion = 1;
inline constexpr const char* kRecordsExtension = ".records";

// Times are nanoseconds on the HSA system clock, which starts at boot.
struct Process {
  uint32_t pid = 0;
  uint32_t parent_pid = 0;
  uint64_t attach_time = 0;  // of the first hsa_init
  std::vector<std::string> command;
  std::string refusal;  // why the tool could not attach; empty if it did
};

// Again after each new start of the runtime.
struct GpuSeen {
  uint32_t node = 0;       // as in the job
  std::string target;      // the runtime's name for it, which code objects are built for
  std::string left_alone;  // if not empty, why it has no dispatches
};

// What each of a dispatch's values stands for. `pass` is not stored.
struct Layout {
  uint32_t id = 0;  // from 1
  uint32_t node = 0;
  uint32_t group = 0;  // in the job
  std::vector<metrics::Sample> samples;
};

// One symbol of one loaded code object, written at its first launch. Counts are as allocated.
struct Kernel {
  uint32_t id = 0;  // from 1, in the order of loading, over all kernels whether launched or not
  uint32_t node = 0;
  std::string symbol;  // see displayed_name()
  uint32_t vgprs = 0;
  uint32_t agprs = 0;
  uint32_t sgprs = 0;
  uint32_t lds_bytes = 0;      // the static part
  uint32_t scratch_bytes = 0;  // the static part, for each work-item
  uint32_t wave_size = 0;      // 0 if the descriptor could not be read; then so are the other resources
  bool wgp_mode = false;
  std::string renamed;  // the real symbol, if `symbol` is a range's name. Such a kernel has an id of its own.
};

// Every dispatch on a GPU that is not left alone, whether the filter selected it or not, except while
// collection is paused.
struct Dispatch {
  uint64_t id = 0;      // from 1, in the order of submission over the whole process
  uint64_t launch = 0;  // from 1, among the launches of this symbol on this GPU
  uint32_t node = 0;
  uint32_t queue = 0;  // from 1, in the order of creation
  uint32_t thread = 0;
  uint32_t kernel = 0;
  std::array<uint32_t, 3> grid{};  // in work-items
  std::array<uint32_t, 3> workgroup{};
  uint32_t lds_bytes = 0;  // static and dynamic, not rounded
  uint32_t scratch_bytes = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  bool selected = false;  // by the filter
  uint32_t layout = 0;    // 0 if it took no group's turn
  std::vector<uint64_t> values;
  uint64_t traced_with = 0;  // the earlier dispatch whose TraceFiles hold this one's waves too, or 0
  uint64_t correlation = 0;  // of the outermost call that made it; 0 if no calls are followed
  uint32_t stream = 0;       // HIP's, from 1 in the order of creation; 0 for the null stream or none
  std::string range;         // the innermost one that its thread had pushed
};

// Paths are relative to the folder of the record file.
struct TraceFile {
  uint64_t dispatch = 0;
  uint32_t node = 0;
  uint32_t engine = 0;
  std::string path;
};

// Saved for a thread trace. The id is that of the markers in the trace.
struct CodeObject {
  uint64_t id = 0;
  uint32_t node = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  std::string path;
};

// The tool has already printed it. An error means that something asked for is missing: fail the run.
struct Notice {
  bool is_error = false;
  std::string text;
};

// A call, a mark (which ends where it starts) or a range.
struct Span {
  Domain domain = Domain::kHipRuntime;
  uint32_t thread = 0;       // in which it started
  uint64_t correlation = 0;  // from 1, and unique in the process
  uint64_t parent = 0;       // the call or pushed range that was open in its thread, or 0
  uint64_t start = 0;
  uint64_t end = 0;
  bool any_thread = false;  // a range that is started and stopped by its id, and nests with nothing
  std::string name;         // the function, or the message
};

inline constexpr uint32_t kNoNode = UINT32_MAX;

// Times are those of the copy itself, not of the call.
struct Copy {
  uint32_t thread = 0;
  uint64_t correlation = 0;  // as for a dispatch
  uint32_t stream = 0;
  uint32_t source_node = kNoNode;
  uint32_t destination_node = kNoNode;
  bool from_device = false;
  bool to_device = false;
  bool pageable = false;  // the program gave HIP host memory that is not pinned
  uint64_t bytes = 0;
  uint64_t start = 0;
  uint64_t end = 0;
};

struct Allocation {
  enum class Operation : uint8_t { kAllocate, kFree, kVirtualAllocate, kVirtualFree };

  Operation operation = Operation::kAllocate;
  uint32_t thread = 0;
  uint64_t correlation = 0;  // as for a dispatch
  uint32_t node = kNoNode;   // of the memory. This and `bytes` are not known when it is freed.
  uint64_t address = 0;      // or the handle, for virtual memory
  uint64_t bytes = 0;
  uint64_t start = 0;
  uint64_t end = 0;
};

// What the samples of streamed counters stand for.
struct SpmLayout {
  uint32_t id = 0;  // from 1
  uint32_t node = 0;
  std::vector<metrics::Event> events;
  std::string descriptor;  // as the library gives it
};

// Whole samples of one XCC, as the GPU wrote them. They come before their dispatch, and its first has no
// bytes.
struct SpmSamples {
  uint64_t dispatch = 0;
  uint32_t layout = 0;
  uint32_t xcc = 0;
  bool lost = false;  // others may be missing
  std::string bytes;
};

// The position of an alternative is its number in the file: add only at the end.
using Record = std::variant<Process, GpuSeen, Layout, Kernel, Dispatch, TraceFile, CodeObject, Notice, Span,
                            Copy, Allocation, SpmLayout, SpmSamples>;

// Appends a record's bytes, for RecordWriter::write.
void encode(const Record& record, std::string& bytes);

// Safe from many threads, and in a program that closes descriptors which are not its own.
class RecordWriter {
 public:
  // Creates a file of a new name. This and write() throw std::system_error.
  RecordWriter(const std::filesystem::path& folder, uint32_t pid);
  ~RecordWriter();
  RecordWriter(const RecordWriter&) = delete;
  RecordWriter& operator=(const RecordWriter&) = delete;

  const std::filesystem::path& path() const { return path_; }

  // The system has the bytes on return. A failure is noted in the file's header, which needs no new space.
  void write(std::string_view bytes);
  void add(const Record& record);

 private:
  int descriptor();
  bool is_our_file(int descriptor) const;

  std::filesystem::path path_;
  std::atomic<int> file_ = -1;
  uint64_t device_ = 0;
  uint64_t inode_ = 0;
};

class RecordReader {
 public:
  // This and next() throw std::runtime_error, naming the file, if it is damaged or of a newer version.
  explicit RecordReader(std::filesystem::path path);

  // Null at the end. The record is valid until the next call.
  const Record* next();

  // Where the record last returned starts; seek() makes it the next again. Packed spans share one.
  uint64_t offset() const { return offset_; }
  void seek(uint64_t offset) {
    next_offset_ = offset;
    packed_.open({});
  }

  // Whether next() has met the end of the file inside a record, as a kill may leave it.
  bool cut_off() const { return cut_off_; }

  // The errno with which the writer failed, such as ENOSPC, or 0. If it did, dispatches are missing.
  int write_error() const { return write_error_; }

 private:
  bool unpack_span();
  // Fewer bytes only at the end of the file. They are valid until the next call.
  std::string_view bytes_at(uint64_t offset, size_t size);
  void move_window(uint64_t offset, size_t size);
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path path_;
  Descriptor file_;
  std::string window_;  // of the file
  uint64_t window_offset_ = 0;
  SpanUnpacker packed_;  // in `window_`
  Record record_;
  uint64_t offset_ = 0;
  uint64_t next_offset_ = 0;
  bool cut_off_ = false;
  int write_error_ = 0;
};

// The record files in a folder, sorted by name. None if the folder is missing.
std::vector<std::filesystem::path> record_files(const std::filesystem::path& folder);

// The records of one kind in a folder. For small runs: they are all held in memory.
template <typename Kind>
std::vector<Kind> read_all(const std::filesystem::path& folder) {
  std::vector<Kind> records;
  for (const auto& file : record_files(folder)) {
    RecordReader reader(file);
    while (const Record* record = reader.next()) {
      if (const auto* wanted = std::get_if<Kind>(record)) records.push_back(*wanted);
    }
  }
  return records;
}

// How a pass went, over all its processes.
struct Tally {
  uint64_t attached = 0;  // processes
  uint64_t dispatches = 0;
  uint64_t selected = 0;
  uint64_t traced = 0;  // spans, copies and allocations
  // Without repeats: refusals, failed writes, unreadable files and error notices.
  std::vector<std::string> errors;
};

Tally tally_records(const std::filesystem::path& folder);

}  // namespace aqlprof::records
