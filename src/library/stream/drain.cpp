#include "library/stream/drain.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "library/hw/message.h"

namespace aqlprof::stream {
namespace {

// The driver writes this at the start of each part, when it gives the buffer back.
struct PartHeader {
  uint32_t version, bytes, lost_data;
  uint32_t reserved[5];
};

constexpr uint64_t kMostBufferBytes = uint64_t{4} << 30;  // the driver takes a size of 32 bits
constexpr size_t kRingBytes = 4 << 20;
constexpr size_t kSwapsToStop = 6;

thread_local bool is_delivering;

PartHeader header_at(const std::byte* part) {
  PartHeader header;
  std::memcpy(&header, part, sizeof header);
  return header;
}

// The driver's own timeout does not copy what is in the ring, and would hold up a stop. So we wait between
// requests that return at once: for a quarter of the time that the fastest clock takes to fill a buffer.
std::chrono::microseconds period_of(const Buffers& buffers, Drain::Pace pace) {
  using namespace std::chrono;
  constexpr uint64_t kMostCyclesPerMicrosecond = 3500;
  const microseconds filling(buffers.capacity / buffers.sample_bytes * pace.interval /
                             kMostCyclesPerMicrosecond);
  return std::min<microseconds>(filling / 4, std::max(pace.longest_wait, milliseconds(1)));
}

// The program's signals are for the program's threads.
std::thread start_without_signals(std::function<void()> work) {
  struct Blocked {
    Blocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~Blocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    sigset_t before{};
  } const blocked;
  return std::thread(std::move(work));
}

}  // namespace

uint64_t Buffers::least_bytes(const Descriptor& layout) {
  return 2 * (sizeof(PartHeader) + layout.sample_bytes()) * layout.xccs;
}

Buffers::Buffers(const Descriptor& layout, uint64_t bytes)
    : xccs(layout.xccs), sample_bytes(layout.sample_bytes()) {
  if (bytes < least_bytes(layout) || bytes > kMostBufferBytes) {
    throw std::invalid_argument(text("this stream needs a buffer of ", least_bytes(layout), " to ",
                                     kMostBufferBytes, " bytes, and has ", bytes));
  }
  capacity = (bytes / 2 / xccs - sizeof(PartHeader)) / sample_bytes * sample_bytes;
}

Drain::Drain(Driver driver, const Buffers& buffers, std::byte* memory, Pace pace,
             std::function<void(const Chunk&)> deliver)
    : driver_(std::move(driver)),
      buffers_(buffers),
      memory_(memory),
      period_(period_of(buffers, pace)),
      deliver_(std::move(deliver)) {
  driver_.acquire();
  try {
    // The first buffer resets the stream, and the second shows what the driver writes into one.
    give_next();
    give_next();
    if (header_at(half(0).last(sizeof(PartHeader) + buffers_.capacity).data()).version == 0) {
      throw std::runtime_error(
          "the driver's streaming (SPM) is too old: it writes no header for each XCC's samples. "
          "AMD's packaged amdgpu 6.19.14 or later is needed");
    }
    thread_ = start_without_signals([this] { run(); });
  } catch (const std::exception&) {
    driver_.release();
    throw;
  }
}

Drain::~Drain() { stop(); }

void Drain::finish() {
  stop();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Drain::refuse_inside_delivery() {
  if (is_delivering)
    throw std::invalid_argument("a stream cannot be started, stopped or deleted from a data callback");
}

std::span<std::byte> Drain::half(uint32_t number) const {
  const size_t bytes = (sizeof(PartHeader) + buffers_.capacity) * buffers_.xccs;
  return {memory_ + number % 2 * bytes, bytes};
}

void Drain::give_next() {
  const std::span<std::byte> next = half(given_++);
  for (size_t at = 0; at < next.size(); at += sizeof(PartHeader) + buffers_.capacity) {
    std::memset(&next[at], 0, sizeof(PartHeader));
  }
  driver_.swap(next);
}

Drain::Fill Drain::swap_and_deliver() {
  give_next();
  Fill fullest = Fill::kEmpty;
  std::byte* part = half(given_).data();
  for (uint32_t xcc = 0; xcc < buffers_.xccs; ++xcc, part += sizeof(PartHeader) + buffers_.capacity) {
    const PartHeader header = header_at(part);
    const size_t bytes = std::min<size_t>(header.bytes, buffers_.capacity);
    if (bytes != 0) fullest = std::max(fullest, bytes == buffers_.capacity ? Fill::kFull : Fill::kPartial);
    lost_data_ |= header.lost_data != 0;
    if (bytes != 0 || header.lost_data != 0)
      deliver_({xcc, {part + sizeof header, bytes}, header.lost_data != 0});
  }
  return fullest;
}

// Returns false once a stop is asked for.
bool Drain::wait(std::chrono::microseconds period) {
  std::unique_lock hold(lock_);
  return !asked_to_stop_.wait_for(hold, period, [this] { return stopping_; });
}

void Drain::run() {
  is_delivering = true;
  try {
    Fill last = Fill::kEmpty;
    while (wait(last == Fill::kFull ? std::chrono::microseconds(0) : period_)) last = swap_and_deliver();
    // Enough to empty the ring. A stream whose stop packet has not run would go on for ever.
    size_t swaps = kSwapsToStop + kRingBytes / buffers_.capacity;
    while (swaps-- > 0 && swap_and_deliver() != Fill::kEmpty) continue;
  } catch (const std::exception&) {
    failure_ = std::current_exception();
    lost_data_ = true;
    for (uint32_t xcc = 0; xcc < buffers_.xccs; ++xcc) deliver_({xcc, {memory_, 0}, true});
  }
}

void Drain::stop() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard hold(lock_);
    stopping_ = true;
  }
  asked_to_stop_.notify_one();
  thread_.join();
  driver_.release();
}

}  // namespace aqlprof::stream
