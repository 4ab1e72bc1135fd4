#include "profiler/records/records.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <system_error>
#include <tuple>
#include <utility>

#include "profiler/records/codec.h"

namespace aqlprof::records {

template <>
inline constexpr auto kFields<Process> = std::tuple{
    &Process::pid, &Process::parent_pid, &Process::attach_time, &Process::command, &Process::refusal};
template <>
inline constexpr auto kFields<GpuSeen> = std::tuple{&GpuSeen::node, &GpuSeen::target, &GpuSeen::left_alone};
template <>
inline constexpr auto kFields<metrics::Sample> = std::tuple{&metrics::Sample::event, &metrics::Sample::place};
template <>
inline constexpr auto kFields<Layout> =
    std::tuple{&Layout::id, &Layout::node, &Layout::group, &Layout::samples};
template <>
inline constexpr auto kFields<Kernel> =
    std::tuple{&Kernel::id,        &Kernel::node,     &Kernel::symbol,    &Kernel::vgprs,
               &Kernel::agprs,     &Kernel::sgprs,    &Kernel::lds_bytes, &Kernel::scratch_bytes,
               &Kernel::wave_size, &Kernel::wgp_mode, &Kernel::renamed};
template <>
inline constexpr auto kFields<Dispatch> =
    std::tuple{&Dispatch::id,          &Dispatch::launch,        &Dispatch::node,   &Dispatch::queue,
               &Dispatch::thread,      &Dispatch::kernel,        &Dispatch::grid,   &Dispatch::workgroup,
               &Dispatch::lds_bytes,   &Dispatch::scratch_bytes, &Dispatch::start,  &Dispatch::end,
               &Dispatch::selected,    &Dispatch::layout,        &Dispatch::values, &Dispatch::traced_with,
               &Dispatch::correlation, &Dispatch::stream,        &Dispatch::range};
template <>
inline constexpr auto kFields<TraceFile> =
    std::tuple{&TraceFile::dispatch, &TraceFile::node, &TraceFile::engine, &TraceFile::path};
template <>
inline constexpr auto kFields<CodeObject> = std::tuple{
    &CodeObject::id, &CodeObject::node, &CodeObject::address, &CodeObject::size, &CodeObject::path};
template <>
inline constexpr auto kFields<Notice> = std::tuple{&Notice::is_error, &Notice::text};
template <>
inline constexpr auto kFields<Span> =
    std::tuple{&Span::domain, &Span::thread, &Span::correlation, &Span::parent,
               &Span::start,  &Span::end,    &Span::any_thread,  &Span::name};
template <>
inline constexpr auto kFields<Copy> = std::tuple{
    &Copy::thread,      &Copy::correlation, &Copy::stream,   &Copy::source_node, &Copy::destination_node,
    &Copy::from_device, &Copy::to_device,   &Copy::pageable, &Copy::bytes,       &Copy::start,
    &Copy::end};
template <>
inline constexpr auto kFields<Allocation> =
    std::tuple{&Allocation::operation, &Allocation::thread, &Allocation::correlation, &Allocation::node,
               &Allocation::address,   &Allocation::bytes,  &Allocation::start,       &Allocation::end};
template <>
inline constexpr auto kFields<SpmLayout> =
    std::tuple{&SpmLayout::id, &SpmLayout::node, &SpmLayout::events, &SpmLayout::descriptor};
template <>
inline constexpr auto kFields<SpmSamples> = std::tuple{
    &SpmSamples::dispatch, &SpmSamples::layout, &SpmSamples::xcc, &SpmSamples::lost, &SpmSamples::bytes};

namespace {

struct FileHeader {
  std::array<char, 8> magic = {'A', 'Q', 'L', 'P', 'R', 'E', 'C', '\n'};
  uint32_t version = kRecordsVersion;
  int32_t write_error = 0;
};

struct RecordHeader {
  uint32_t kind = 0;  // from 1, so that zeroed blocks are seen as damage
  uint32_t size = 0;  // of what follows
};

constexpr uint32_t kMaxRecordSize = 64 << 20;

bool copy_whole(std::string_view bytes, auto& header) {
  if (bytes.size() < sizeof header) return false;
  std::memcpy(&header, bytes.data(), sizeof header);
  return true;
}

// The program is given the lowest free numbers. Up here, ours is not one that it would have had, nor one that
// it could be given between our check and our write.
int move_out_of_the_way(int low) {
  constexpr rlim_t kUsualLimit = 1024;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const int high =
      fcntl(low, F_DUPFD_CLOEXEC, static_cast<int>(std::min(limit.rlim_cur, kUsualLimit) * 7 / 8));
  if (high < 0) return low;
  close(low);
  return high;
}

// The device and the inode, or zeros. To ask for the times too would make the next write dearer, and on NFS
// would flush the last.
std::pair<uint64_t, uint64_t> identity_of(int descriptor) {
  struct statx status {};
  statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO, &status);
  return {uint64_t{status.stx_dev_major} << 32 | status.stx_dev_minor, status.stx_ino};
}

}  // namespace

void encode(const Record& record, std::string& bytes) {
  const size_t start = bytes.size();
  bytes.resize(start + sizeof(RecordHeader));
  std::visit([&](const auto& fields) { Encoder(bytes).put(fields); }, record);
  const RecordHeader header{static_cast<uint32_t>(record.index() + 1),
                            static_cast<uint32_t>(bytes.size() - start - sizeof header)};
  std::memcpy(&bytes[start], &header, sizeof header);
}

RecordWriter::RecordWriter(const std::filesystem::path& folder, uint32_t pid) {
  // A process keeps its id through exec, and containers reuse ids.
  for (int ordinal = 1; file_ < 0; ++ordinal) {
    path_ = folder / fmt::format("{}-{}{}", pid, ordinal, kRecordsExtension);
    file_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    if (file_ < 0 && errno != EEXIST) {
      throw std::system_error(errno, std::generic_category(), "cannot create " + path_.string());
    }
  }
  file_ = move_out_of_the_way(file_);
  std::tie(device_, inode_) = identity_of(file_);

  const FileHeader header;
  try {
    write({reinterpret_cast<const char*>(&header), sizeof header});
  } catch (const std::system_error&) {
    close(file_);
    throw;
  }
}

RecordWriter::~RecordWriter() {
  if (is_our_file(file_)) close(file_);
}

bool RecordWriter::is_our_file(int descriptor) const {
  return identity_of(descriptor) == std::pair(device_, inode_);
}

// Opens the file again if the program has closed it. Negative, with errno, if that fails.
int RecordWriter::descriptor() {
  if (const int known = file_; is_our_file(known)) return known;
  const int opened = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (opened < 0) return opened;
  const int moved = move_out_of_the_way(opened);
  // Of two threads that come here at once, one leaves a descriptor open, since the other may be using it.
  file_ = moved;
  return moved;
}

void RecordWriter::write(std::string_view bytes) {
  for (std::string_view rest = bytes; !rest.empty();) {
    const int file = descriptor();
    const ssize_t written = file < 0 ? -1 : ::write(file, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (const int32_t error = errno; error != EINTR && (error != EBADF || is_our_file(file))) {
      std::fstream(path_, std::ios::in | std::ios::out | std::ios::binary)
          .seekp(offsetof(FileHeader, write_error))
          .write(reinterpret_cast<const char*>(&error), sizeof error);
      throw std::system_error(error, std::generic_category(), "cannot write " + path_.string());
    }
  }
}

void RecordWriter::add(const Record& record) {
  std::string bytes;
  encode(record, bytes);
  write(bytes);
}

RecordReader::RecordReader(std::filesystem::path path) : path_(std::move(path)) {
  file_ = {open(path_.c_str(), O_RDONLY | O_CLOEXEC), fmt::format("cannot read {}", path_.string()).c_str()};
  FileHeader header;
  if (!copy_whole(bytes_at(0, sizeof header), header)) fail("it ends inside its header; was the disk full?");
  if (header.magic != FileHeader().magic) fail("it is not a record file of aqlprof");
  if (header.version != kRecordsVersion) {
    fail(fmt::format("it has format version {}, and this aqlprof reads version {}", header.version,
                     kRecordsVersion));
  }
  write_error_ = header.write_error;
  next_offset_ = sizeof header;
}

const Record* RecordReader::next() {
  for (RecordHeader header;;) {
    if (unpack_span()) return &record_;
    const std::string_view start = bytes_at(next_offset_, sizeof header);
    if (!copy_whole(start, header)) {
      cut_off_ = !start.empty();
      return nullptr;
    }
    if (header.kind == 0 || header.size > kMaxRecordSize) {
      fail(fmt::format("the record at offset {} is damaged: it has kind {} and size {}", next_offset_,
                       header.kind, header.size));
    }
    const std::string_view bytes = bytes_at(next_offset_ + sizeof header, header.size);
    cut_off_ = bytes.size() < header.size;
    if (cut_off_) return nullptr;
    offset_ = std::exchange(next_offset_, next_offset_ + sizeof header + header.size);
    if (header.kind == kSpanBatchKind) packed_.open(bytes);
    if (!choose(record_, header.kind - 1)) continue;
    try {
      std::visit([&](auto& fields) { Decoder(bytes).get_known_fields(fields); }, record_);
    } catch (const std::length_error& error) {
      fail(fmt::format("the record at offset {} is damaged: {}", offset_, error.what()));
    }
    return &record_;
  }
}

bool RecordReader::unpack_span() {
  static_assert(std::variant_size_v<Record> < kSpanBatchKind);
  try {
    const SpanView* packed = packed_.next();
    if (packed == nullptr) return false;
    Span& span = std::holds_alternative<Span>(record_) ? std::get<Span>(record_) : record_.emplace<Span>();
    span.name = packed->name;
    span = {packed->domain, packed->thread, packed->correlation, packed->parent,
            packed->start,  packed->end,    packed->any_thread,  std::move(span.name)};
    return true;
  } catch (const std::length_error& error) {
    fail(fmt::format("the record at offset {} is damaged: {}", offset_, error.what()));
  }
}

std::string_view RecordReader::bytes_at(uint64_t offset, size_t size) {
  if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) move_window(offset, size);
  return std::string_view(window_).substr(offset - window_offset_, size);
}

void RecordReader::move_window(uint64_t offset, size_t size) {
  // A reader that has just jumped is likely to jump again.
  const bool reads_on = offset > window_offset_ && offset <= window_offset_ + window_.size();
  window_.resize(std::max<size_t>(size, reads_on ? 64 << 10 : 4 << 10));
  window_offset_ = offset;
  const ssize_t count = pread(file_.get(), window_.data(), window_.size(), static_cast<off_t>(offset));
  if (count < 0) fail(std::strerror(errno));
  window_.resize(count);
}

void RecordReader::fail(const std::string& cause) const {
  throw std::runtime_error(fmt::format("cannot read {}: {}", path_.string(), cause));
}

std::vector<std::filesystem::path> record_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  if (!std::filesystem::exists(folder)) return files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == kRecordsExtension) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

Tally tally_records(const std::filesystem::path& folder) {
  Tally tally;
  const auto add_error = [&](const std::string& text) {
    if (std::ranges::find(tally.errors, text) == tally.errors.end()) tally.errors.push_back(text);
  };
  for (const auto& path : record_files(folder)) {
    try {
      RecordReader reader(path);
      if (reader.write_error() != 0) {
        add_error(fmt::format("cannot write {}: {}", path.string(), std::strerror(reader.write_error())));
      }
      while (const Record* record = reader.next()) {
        if (const auto* dispatch = std::get_if<Dispatch>(record)) {
          ++tally.dispatches;
          tally.selected += dispatch->selected ? 1 : 0;
        } else if (const auto* process = std::get_if<Process>(record)) {
          tally.attached += process->refusal.empty() ? 1 : 0;
          if (!process->refusal.empty()) add_error(process->refusal);
        } else if (const auto* notice = std::get_if<Notice>(record); notice != nullptr && notice->is_error) {
          add_error(notice->text);
        } else if (std::holds_alternative<Span>(*record) || std::holds_alternative<Copy>(*record) ||
                   std::holds_alternative<Allocation>(*record)) {
          ++tally.traced;
        }
      }
    } catch (const std::runtime_error& error) {
      add_error(error.what());
    }
  }
  return tally;
}

}  // namespace aqlprof::records
