// How an instruction takes part in the counters of outstanding memory operations.
#pragma once

#include <cstdint>

#include "isa/syntax.h"
#include "simulator/execute/architecture.h"

namespace aqlprof::sim::execute {

struct Waits {};

inline Waits waits_of(const isa::Syntax& /*syntax*/, const Architecture& /*architecture*/) { return {}; }

}  // namespace aqlprof::sim::execute
