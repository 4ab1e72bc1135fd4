#include "simulator/driver/shared_counters.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <span>
#include <tuple>

#include "simulator/driver/profiler_request.h"
#include "simulator/driver/session.h"
#include "simulator/gpu/activity.h"
#include "simulator/machine/variables.h"

namespace aqlprof::sim::driver {
namespace {

struct PostedCounter {
  uint32_t block;  // its place in all_blocks()
  uint32_t event;
  gpu::Place place;
  bool follows;  // the one before it in its unit is posted too
  uint64_t added;
};

// Is asked about every running counter, always in one order.
class CounterVisitor final : public gpu::Activity {
 public:
  explicit CounterVisitor(std::function<uint64_t(const PostedCounter&)> visit) : visit_(std::move(visit)) {}

  uint64_t count(const gpu::Block& block, uint32_t event, const gpu::Place& place,
                 const gpu::Increment& before) const override {
    return visit_(
        {static_cast<uint32_t>(&block - gpu::all_blocks().data()), event, place, before.event.has_value()});
  }
  std::unique_ptr<gpu::WaveSource> trace(const gpu::Place& /*engine*/) override { return nullptr; }

 private:
  std::function<uint64_t(const PostedCounter&)> visit_;
};

// Adds to each what `visit` returns.
void visit_counters(gpu::Device& device, std::function<uint64_t(const PostedCounter&)> visit) {
  constexpr gpu::QueueId kOtherProcesses = UINT64_MAX;
  std::ignore = device.end_dispatch(
      device.begin_dispatch(kOtherProcesses, std::make_shared<CounterVisitor>(std::move(visit))));
}

bool counts_other_processes() { return std::getenv(kWholeGpuVariable) != nullptr; }

bool counts_all_cycles(const PostedCounter& counter) {
  return gpu::all_blocks()[counter.block].name == "GRBM" && counter.event == 0;
}

}  // namespace

// All zeros is an empty one.
struct SharedCounters::Board {
  std::atomic<pid_t> turn;
  std::atomic<uint32_t> size;
  std::atomic<bool> all_queues;
  pid_t watcher;
  PostedCounter counters[1 << 16];
};

class SharedCounters::Turn {
 public:
  explicit Turn(Board& board) : board_(board) {
    for (pid_t holder = 0; !board.turn.compare_exchange_weak(holder, getpid()); sched_yield()) {
      if (holder != 0 && (kill(holder, 0) == 0 || errno != ESRCH)) holder = 0;  // else it died in its turn
    }
  }
  ~Turn() { board_.turn = 0; }

 private:
  Board& board_;
};

// Null until a watcher has made it. The mapping lasts as long as the process.
SharedCounters::Board* SharedCounters::board_of(uint32_t gpu) {
  static std::atomic<Board*> boards[kMostGpus];
  if (boards[gpu] != nullptr) return boards[gpu];
  const std::string path = fmt::format("{}/counters{}", machine_folder(), gpu);
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC | (counts_other_processes() ? O_CREAT : 0), 0600);
  if (file < 0) return nullptr;
  struct stat status {};
  const bool whole = counts_other_processes() ? ftruncate(file, sizeof(Board)) == 0
                                              : fstat(file, &status) == 0 && status.st_size == sizeof(Board);
  void* const bytes =
      whole ? mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (bytes != MAP_FAILED) boards[gpu] = static_cast<Board*>(bytes);
  return boards[gpu];
}

SharedCounters::SharedCounters(uint32_t gpu, gpu::Device& device)
    : gpu_(gpu), device_(device), board_(board_of(gpu)), watches_(counts_other_processes()) {}

bool SharedCounters::is_watched() {
  constexpr uint64_t kBetweenLooksNs = 10'000'000;
  if (board_ == nullptr && now_ns() > looked_ns_ + kBetweenLooksNs) {
    board_ = board_of(gpu_);
    looked_ns_ = now_ns();
  }
  return !watches_ && board_ != nullptr && board_->size > 0;
}

void SharedCounters::add(const gpu::Activity& activity) {
  if (!is_watched()) return;
  const bool shaders_count =
      device_.counts_compute() ||
      (board_->all_queues && is_locked(fmt::format("{}/{}", machine_folder(), chip_file(gpu_)).c_str()));
  const Turn turn(*board_);
  gpu::Increment last;
  for (PostedCounter& counter : std::span(board_->counters, board_->size)) {
    const gpu::Block& block = gpu::all_blocks()[counter.block];
    if (block.name.starts_with("SQ") && !shaders_count) continue;
    last = {counter.event,
            activity.count(block, counter.event, counter.place, counter.follows ? last : gpu::Increment())};
    counter.added += last.amount;
  }
}

void SharedCounters::around(const std::function<void()>& commands) {
  if (!watches_ || board_ == nullptr) return commands();
  const Turn turn(*board_);
  const uint64_t now = now_ns();
  const uint64_t cycles = (now - looked_ns_) * machine_chips()[gpu_].clock_mhz / 1000;
  size_t next = 0;
  visit_counters(device_, [&](const PostedCounter& running) {
    const uint64_t added =
        board_->watcher == getpid() && next < board_->size ? board_->counters[next++].added : 0;
    // The clock runs on between dispatches.
    return counts_all_cycles(running) ? std::max(added, cycles) : added;
  });
  commands();
  next = 0;
  visit_counters(device_, [&](const PostedCounter& running) {
    if (next == std::size(board_->counters)) throw gpu::Fault("too many counters are running to share them");
    board_->counters[next++] = running;
    return 0;
  });
  board_->size = next;
  board_->watcher = getpid();
  looked_ns_ = now;
}

void SharedCounters::set_counting_on_all_queues(uint32_t gpu, bool on) {
  if (Board* board = board_of(gpu)) board->all_queues = on;
}

}  // namespace aqlprof::sim::driver
