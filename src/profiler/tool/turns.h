// Decides which queues may have dispatches on a GPU: a fair readers-writer lock that never blocks.
#pragma once

#include <cstddef>
#include <deque>
#include <utility>

namespace aqlprof::tool {

// Dispatches of one queue never conflict: the packets round them keep them apart.
template <typename Queue>
class Turns {
 public:
  // Each queue has one.
  struct Seat {
    Queue* queue = nullptr;
    bool in_line = false;
    size_t running = 0;
    size_t alone = 0;  // of those
  };

  // Takes a place in the line. The queue keeps it, for any number of dispatches, until leave().
  bool may_start(Seat& seat, bool alone) {
    if (!std::exchange(seat.in_line, true)) line_.push_back(&seat);
    return line_.front() == &seat && (alone ? running_ == seat.running : alone_ == seat.alone);
  }

  void leave(Seat& seat) {
    if (!std::exchange(seat.in_line, false)) return;
    if (line_.front() == &seat) return line_.pop_front();
    std::erase(line_, &seat);
  }

  void start(Seat& seat, bool alone) { count(seat, alone, 1); }
  void finish(Seat& seat, bool alone) { count(seat, alone, -1); }

  Queue* first_in_line() const { return line_.empty() ? nullptr : line_.front()->queue; }
  size_t waiting_besides(const Seat& seat) const { return line_.size() - (seat.in_line ? 1 : 0); }

 private:
  void count(Seat& seat, bool alone, int change) {
    running_ += change;
    seat.running += change;
    if (!alone) return;
    alone_ += change;
    seat.alone += change;
  }

  std::deque<Seat*> line_;
  size_t running_ = 0;
  size_t alone_ = 0;
};

}  // namespace aqlprof::tool
