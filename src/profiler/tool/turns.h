// Decides which queues may have dispatches on a GPU: a fair readers-writer lock that never blocks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace aqlprof::tool {

// Dispatches of one queue never conflict: the packets round them keep them apart.
template <typename Queue>
class Turns {
 public:
  // Takes a place in the line. The queue keeps it, for any number of dispatches, until leave().
  bool may_start(Queue* queue, bool alone) {
    if (std::ranges::find(line_, queue) == line_.end()) line_.push_back(queue);
    return line_.front() == queue && std::ranges::none_of(running_, [&](const Running& other) {
             return other.queue != queue && (alone || other.alone);
           });
  }

  void leave(Queue* queue) { std::erase(line_, queue); }

  void start(Queue* queue, bool alone) { running_.push_back({queue, alone}); }

  // A queue's dispatches finish in the order in which they started.
  void finish(Queue* queue) { running_.erase(std::ranges::find(running_, queue, &Running::queue)); }

  Queue* first_in_line() const { return line_.empty() ? nullptr : line_.front(); }
  size_t waiting_besides(Queue* queue) const { return line_.size() - std::ranges::count(line_, queue); }

 private:
  struct Running {
    Queue* queue;
    bool alone;
  };

  std::vector<Queue*> line_;
  std::vector<Running> running_;
};

}  // namespace aqlprof::tool
