// One dispatch: which of its workgroups run when, and the order in which they retire.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "simulator/execute/interpreter.h"
#include "simulator/execute/workers.h"

namespace aqlprof::sim::execute {

// All its functions but ended() need the workers' lock.
class GridRun final : public Job {
 public:
  GridRun(const Launch& launch, std::vector<Observer*> observers, Code& code, Surroundings& surroundings,
          GridBarriers& grid_barriers);

  bool has_work() const override;
  void work(WorkLock& lock) override;

  bool ended() const { return ended_; }
  const std::optional<Report>& failure() const { return failure_; }
  std::optional<Site> position() const;
  void cancel(WorkLock& lock);

 private:
  // A workgroup that has started and not retired.
  struct Group {
    uint64_t number = 0;
    Watchers watchers;
    std::unique_ptr<Interpreter> interpreter;  // null once it has ended
    uint32_t slices = 0;
  };

  Workgroup workgroup(uint64_t number) const;
  bool can_admit() const;
  void run(Group& group, bool is_new, WorkLock& lock);
  void judge(Group& group, Progress progress, WorkLock& lock);
  void end(Group& group);
  void fail(uint64_t number);
  void retire(WorkLock& lock);

  const Launch launch_;
  const std::vector<Observer*> observers_;
  Code& code_;
  Surroundings& surroundings_;
  GridBarriers& grid_barriers_;
  Triple groups_{};
  uint64_t total_ = 1;  // after a failure, the number of the workgroup that failed
  std::optional<WaveStart> start_;

  uint64_t admitted_ = 0;
  uint32_t resident_ = 0;
  uint32_t workers_ = 0;
  std::deque<Group> unretired_;  // by number
  std::deque<Group*> ready_;
  std::vector<std::unique_ptr<Interpreter>> spare_;
  bool admit_next_ = false;  // a workgroup has made way for a new one
  bool retiring_ = false;
  std::atomic<bool> ended_ = false;
  std::optional<Report> failure_;
};

}  // namespace aqlprof::sim::execute
