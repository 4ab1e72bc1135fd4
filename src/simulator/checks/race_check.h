// Finds two work-items of a dispatch that touch the same bytes, one of them writing, with no barrier or
// atomic between.
#pragma once

#include <memory>
#include <string>

#include "simulator/execute/executor.h"

namespace aqlprof::sim::checks {

// The launch must be `one_at_a_time`.
class RaceCheck final : public execute::Observer {
 public:
  RaceCheck(const std::string& target, const execute::Launch& launch, execute::Surroundings& surroundings);
  ~RaceCheck() override;

  std::unique_ptr<execute::WorkgroupObserver> watch(const execute::Workgroup& workgroup) override;

 private:
  struct Grid;
  class Watcher;

  std::unique_ptr<Grid> grid_;
};

}  // namespace aqlprof::sim::checks
