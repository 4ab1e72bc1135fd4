// The MPI launcher or the Slurm step that started us, if any.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace aqlprof::run {

struct Launcher {
  std::string rank_variable;  // the one that gave it away
  uint32_t rank = 0;
  uint32_t size = 1;
};

std::optional<Launcher> find_launcher();

}  // namespace aqlprof::run
