#include "profiler/run/launcher.h"

#include <cstdlib>
#include <string_view>

#include "base/parse.h"
#include "profiler/run/options.h"

namespace aqlprof::run {
namespace {

struct LauncherVariables {
  const char* rank;
  const char* size;
};

// Slurm comes last: mpirun inside an allocation hands one SLURM_PROCID down to many ranks.
constexpr LauncherVariables kLaunchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"PALS_RANKID", "PMI_SIZE"},
    {"PMIX_RANK", "SLURM_NTASKS"},
    {"SLURM_PROCID", "SLURM_NTASKS"},
};

std::string_view value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

uint32_t number_in(const char* variable) {
  return with_origin(variable, [&] { return parse_number(value_of(variable)); });
}

// Slurm also gives a rank to a batch script and to an interactive shell, which may run anything many times.
bool in_slurm_shell() {
  const bool batch_script = value_of("ENVIRONMENT") == "BATCH" && value_of("SLURM_STEP_ID").empty();
  const bool interactive = !value_of("SLURM_PTY_PORT").empty() && value_of("SLURM_STEP_NUM_TASKS") == "1";
  return batch_script || interactive;
}

}  // namespace

std::optional<Launcher> find_launcher() {
  for (const auto& [rank, size] : kLaunchers) {
    if (value_of(rank).empty()) continue;
    if (std::string_view(rank) == "SLURM_PROCID" && in_slurm_shell()) break;
    return Launcher{rank, number_in(rank), value_of(size).empty() ? 1 : number_in(size)};
  }
  return std::nullopt;
}

}  // namespace aqlprof::run
