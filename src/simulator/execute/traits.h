// What kind of work an instruction is, for those who count and time it.
#pragma once

#include <cstdint>
#include <span>

#include "isa/syntax.h"
#include "simulator/execute/architecture.h"

namespace aqlprof::sim::execute {

struct Traits {};

inline Traits traits_of(std::span<const isa::Syntax> /*parts*/, const Architecture& /*architecture*/) {
  return {};
}

}  // namespace aqlprof::sim::execute
