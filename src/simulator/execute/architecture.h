// What sets one target's instruction set apart from another's.
#pragma once

#include <cstdint>
#include <string>

namespace aqlprof::sim::execute {

struct Architecture {
  // Takes a target such as "gfx90a". Throws std::invalid_argument for anything else.
  explicit Architecture(std::string target);

  std::string target;
  uint32_t major = 0;  // 9 to 12
  uint32_t cdna = 0;   // 1 for gfx908, 2 for gfx90a, 3 for gfx942, 4 for gfx950; else 0
};

}  // namespace aqlprof::sim::execute
