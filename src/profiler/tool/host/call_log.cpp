#include "profiler/tool/host/call_log.h"

#include <unistd.h>

#include <utility>

namespace aqlprof::tool {
namespace {

constexpr size_t kBufferBytes = 64 << 10;
constexpr uint64_t kCorrelationsAtOnce = 4096;

std::atomic<uint64_t> call_logs_made = 0;

// With no destructor, since exit handlers make calls after those have run.
struct KnownThread {
  uint64_t log = 0;
  void* thread = nullptr;
};
thread_local KnownThread known_thread;

// Never waits for long: a signal handler may end the process in a thread that holds the mutex.
std::unique_lock<std::mutex> lock_if_possible(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  for (int tries = 0; tries < 100 && !lock.try_lock(); ++tries) usleep(200);
  return lock;
}

}  // namespace

CallLog::CallLog(Recorder& recorder, const records::HostJob& job, uint64_t process_start)
    : gate(job, process_start), recorder_(recorder), follows_(job.any()), serial_(++call_logs_made) {
  for (const records::Domain domain : job.domains) domains_ |= 1U << static_cast<unsigned>(domain);
  pthread_key_create(&retirement_, retire);
  if (domains_ != 0 || job.allocations) flusher_.emplace([this] { flush(); });
}

CallLog::~CallLog() {
  flusher_.reset();
  pthread_key_delete(retirement_);
  flush();
}

uint64_t CallLog::Thread::innermost() const {
  if (!calls.empty()) return calls.back().correlation;
  return ranges.empty() ? 0 : ranges.back().span.correlation;
}

CallLog::Thread& CallLog::this_thread() {
  const KnownThread known = known_thread;
  return known.log == serial_ ? *static_cast<Thread*>(known.thread) : add_thread();
}

CallLog::Thread& CallLog::add_thread() {
  const std::lock_guard lock(mutex_);
  Thread& thread = threads_.emplace_back();
  thread.log = this;
  thread.id = static_cast<uint32_t>(gettid());
  pthread_setspecific(retirement_, &thread);
  known_thread = {serial_, &thread};
  return thread;
}

void CallLog::retire(void* ending) {
  Thread& thread = *static_cast<Thread*>(ending);
  // In a forked child, what the parent left is not ours to write.
  if (thread.id != static_cast<uint32_t>(gettid())) return;
  CallLog& log = *thread.log;
  while (log.pop_range() >= 0) {
  }
  const std::lock_guard lock(log.mutex_);
  log.write_out(thread);
  log.threads_.remove_if([&](const Thread& other) { return &other == &thread; });
  known_thread = {};
}

uint64_t CallLog::new_correlation(Thread& thread) {
  if (thread.next_correlation == thread.end_correlation) {
    thread.next_correlation = correlations_.fetch_add(kCorrelationsAtOnce);
    thread.end_correlation = thread.next_correlation + kCorrelationsAtOnce;
  }
  return ++thread.next_correlation;
}

template <typename Encode>
void CallLog::append(Thread& thread, Encode encode) {
  const std::lock_guard lock(thread.mutex);
  encode(thread.bytes);
  if (thread.bytes.size() >= kBufferBytes || finished_.load(std::memory_order_relaxed)) write_out(thread);
}

void CallLog::write_out(Thread& thread) {
  recorder_.write(thread.bytes);
  thread.bytes.clear();
}

void CallLog::enter(records::Domain domain, std::string_view name, const CallArguments& arguments,
                    void* keepsake) {
  Thread& thread = this_thread();
  const uint64_t now = wants(domain) ? boot_time() : 0;
  thread.calls.push_back(
      {domain, now != 0 && gate.is_open(now), name, new_correlation(thread), now, arguments, keepsake});
}

void* CallLog::leave() {
  Thread& thread = this_thread();
  if (thread.calls.empty()) return nullptr;  // It began before a fork.
  const Call call = thread.calls.back();
  thread.calls.pop_back();
  if (call.recorded) {
    const records::Span span{call.domain,        thread.id,  call.correlation,
                             thread.innermost(), call.start, boot_time()};
    append(thread, [&](std::string& bytes) { records::encode(span, call.name, bytes); });
  }
  return call.keepsake;
}

CallLog::Range CallLog::open_range(Thread& thread, std::string_view message) {
  const uint64_t now = boot_time();
  return {{.domain = records::Domain::kMarker,
           .thread = thread.id,
           .correlation = new_correlation(thread),
           .parent = thread.innermost(),
           .start = now,
           .name = std::string(message)},
          wants(records::Domain::kMarker) && gate.is_open(now)};
}

void CallLog::close_range(Range& range) {
  if (!range.recorded) return;
  if (range.span.end == 0) range.span.end = boot_time();
  append(this_thread(), [&](std::string& bytes) { records::encode(range.span, range.span.name, bytes); });
}

void CallLog::mark(std::string_view message) {
  Range mark = open_range(this_thread(), message);
  mark.span.end = mark.span.start;
  close_range(mark);
}

int CallLog::push_range(std::string_view message) {
  Thread& thread = this_thread();
  thread.ranges.push_back(open_range(thread, message));
  return static_cast<int>(thread.ranges.size()) - 1;
}

int CallLog::pop_range() {
  Thread& thread = this_thread();
  if (thread.ranges.empty()) return -1;
  close_range(thread.ranges.back());
  thread.ranges.pop_back();
  return static_cast<int>(thread.ranges.size());
}

uint64_t CallLog::start_range(std::string_view message, uint64_t id) {
  Range range = open_range(this_thread(), message);
  range.span.any_thread = true;
  if (id == 0) id = range.span.correlation;
  if (!range.recorded) return id;
  const std::lock_guard lock(mutex_);
  started_[id] = std::move(range);
  return id;
}

void CallLog::stop_range(uint64_t id) {
  std::unique_lock lock(mutex_);
  const auto stopped = started_.extract(id);
  lock.unlock();
  if (stopped) close_range(stopped.mapped());
}

Origin CallLog::origin() {
  const Thread& thread = this_thread();
  if (!follows_) return {thread.id};
  Origin origin{thread.id, gate.is_open(boot_time())};
  if (!thread.calls.empty()) {
    origin.correlation = thread.calls.front().correlation;
    origin.arguments = thread.calls.front().arguments;
  }
  if (!thread.ranges.empty()) origin.range = thread.ranges.back().span.name;
  return origin;
}

uint64_t CallLog::correlation_of(const Origin& origin) {
  return follows_ && origin.correlation == 0 ? new_correlation(this_thread()) : origin.correlation;
}

void CallLog::add(const records::Record& record) {
  append(this_thread(), [&](std::string& bytes) { records::encode(record, bytes); });
}

void CallLog::flush() {
  const auto all = lock_if_possible(mutex_);
  if (!all) return;
  for (Thread& thread : threads_) {
    if (const auto one = lock_if_possible(thread.mutex)) write_out(thread);
  }
}

void CallLog::finish() {
  if (finished_.exchange(true)) return;
  std::vector<Range> open;
  if (const auto lock = lock_if_possible(mutex_)) {
    for (auto& entry : std::exchange(started_, {})) open.push_back(std::move(entry.second));
  }
  if (known_thread.log == serial_) {
    std::vector<Range>& pushed = this_thread().ranges;
    open.insert(open.end(), pushed.rbegin(), pushed.rend());
    for (Range& range : pushed) range.recorded = false;
  }
  flush();
  for (Range& range : open) {
    range.span.end = boot_time();
    if (range.recorded) recorder_.add(range.span);
  }
}

}  // namespace aqlprof::tool
