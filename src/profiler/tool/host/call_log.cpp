#include "profiler/tool/host/call_log.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

namespace aqlprof::tool {
namespace {

constexpr size_t kBufferBytes = 64 << 10;
constexpr uint64_t kCorrelationsAtOnce = 4096;
// The processes of a run share its files, where a copy has nothing but this id to name its call.
constexpr uint64_t kCorrelationsOfProcess = 10'000'000'000;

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
  if (follows_) correlations_ = recorder.claim_process_number() * kCorrelationsOfProcess;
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
  return open_ranges == 0 ? 0 : ranges[open_ranges - 1].span.correlation;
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

void CallLog::append(Thread& thread, const records::SpanView& span) {
  const std::lock_guard lock(thread.mutex);
  thread.spans.add(span);
  write_if_due(thread);
}

void CallLog::write_if_due(Thread& thread) {
  if (thread.spans.size() + thread.bytes.size() >= kBufferBytes || finished_.load(std::memory_order_relaxed))
    write_out(thread);
}

void CallLog::write_out(Thread& thread) {
  recorder_.write(thread.bytes);
  thread.bytes.clear();
  recorder_.write(thread.spans.take());
}

void CallLog::enter(records::Domain domain, std::string_view name, const CallArguments& arguments,
                    void* keepsake) {
  Thread& thread = this_thread();
  Call& call = thread.calls.emplace_back();
  call.domain = domain;
  call.name = name;
  call.correlation = new_correlation(thread);
  call.arguments = arguments;
  call.keepsake = keepsake;
  if (!wants(domain)) return;
  call.start = boot_time();
  call.recorded = gate.is_open(call.start);
}

void* CallLog::leave() {
  Thread& thread = this_thread();
  if (thread.calls.empty()) return nullptr;  // It began before a fork.
  const Call call = thread.calls.back();
  thread.calls.pop_back();
  if (call.recorded) {
    append(thread, {call.domain, thread.id, call.correlation, thread.innermost(), call.start, boot_time(),
                    false, call.name});
  }
  return call.keepsake;
}

void CallLog::open_range(Thread& thread, std::string_view message, Range& range) {
  range.name = message;
  range.span = {records::Domain::kMarker, thread.id, new_correlation(thread), thread.innermost(),
                boot_time()};
  range.recorded = wants(records::Domain::kMarker) && gate.is_open(range.span.start);
}

void CallLog::close_range(Thread& thread, Range& range, uint64_t end) {
  if (!std::exchange(range.recorded, false)) return;
  range.span.end = end;
  range.span.name = range.name;
  append(thread, range.span);
}

void CallLog::mark(std::string_view message) {
  Thread& thread = this_thread();
  const uint64_t now = boot_time();
  if (!wants(records::Domain::kMarker) || !gate.is_open(now)) return;
  append(thread, {records::Domain::kMarker, thread.id, new_correlation(thread), thread.innermost(), now, now,
                  false, message});
}

int CallLog::push_range(std::string_view message) {
  Thread& thread = this_thread();
  if (thread.open_ranges == thread.ranges.size()) thread.ranges.emplace_back();
  open_range(thread, message, thread.ranges[thread.open_ranges]);
  return static_cast<int>(thread.open_ranges++);
}

int CallLog::pop_range() {
  Thread& thread = this_thread();
  if (thread.open_ranges == 0) return -1;
  close_range(thread, thread.ranges[--thread.open_ranges], boot_time());
  return static_cast<int>(thread.open_ranges);
}

uint64_t CallLog::start_range(std::string_view message, uint64_t id) {
  Range range;
  open_range(this_thread(), message, range);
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
  if (stopped) close_range(this_thread(), stopped.mapped(), boot_time());
}

Origin CallLog::origin() {
  const Thread& thread = this_thread();
  if (!follows_) return {thread.id};
  Origin origin{thread.id, gate.is_open(boot_time())};
  if (!thread.calls.empty()) {
    const auto traced =
        std::ranges::find_if(thread.calls, [&](const Call& call) { return wants(call.domain); });
    origin.correlation = (traced != thread.calls.end() ? *traced : thread.calls.front()).correlation;
    origin.arguments = thread.calls.front().arguments;
  }
  if (thread.open_ranges != 0) origin.range = thread.ranges[thread.open_ranges - 1].name;
  return origin;
}

uint64_t CallLog::correlation_of(const Origin& origin) {
  return follows_ && origin.correlation == 0 ? new_correlation(this_thread()) : origin.correlation;
}

void CallLog::add(const records::Record& record) {
  Thread& thread = this_thread();
  const std::lock_guard lock(thread.mutex);
  records::encode(record, thread.bytes);
  write_if_due(thread);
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
  Thread last;  // whose mutex nobody holds
  for (Range& range : open) close_range(last, range, boot_time());
}

}  // namespace aqlprof::tool
