// The MPI launcher or the Slurm step that started us, if any.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace aqlprof::run {

struct Launcher {
  std::string rank_variable;  // the one that gave it away
  uint32_t rank = 0;
  uint32_t size = 0;  // 0 if unknown
  std::string job;    // the same for all its ranks, and for no other job; empty if unknown
};

// The variables of a launcher that we do not know may be named.
std::optional<Launcher> find_launcher(const std::string& rank_variable = "",
                                      const std::string& size_variable = "");

}  // namespace aqlprof::run
