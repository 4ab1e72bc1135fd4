// Finds a register that is used before its load has been waited for. The interpreter's loads arrive at once,
// so that it would give right results where a GPU does not.
#pragma once

#include <memory>

#include "simulator/execute/events.h"

namespace aqlprof::sim::checks {

class WaitCheck final : public execute::Observer {
 public:
  std::unique_ptr<execute::WorkgroupObserver> watch(const execute::Workgroup& workgroup) override;
};

}  // namespace aqlprof::sim::checks
