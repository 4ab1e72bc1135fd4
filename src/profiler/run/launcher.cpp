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
  const char* job = "";
  const char* step = "";
};

// Slurm comes last: mpirun inside an allocation hands one SLURM_PROCID down to many ranks.
constexpr LauncherVariables kLaunchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "PMI_JOBID"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID"},
    {"PALS_RANKID", "PMI_SIZE", "PALS_APID"},
    {"PMIX_RANK", "SLURM_NTASKS", "PMIX_NAMESPACE"},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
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

std::optional<Launcher> find_launcher(const std::string& rank_variable, const std::string& size_variable) {
  std::vector<LauncherVariables> launchers = {{rank_variable.c_str(), size_variable.c_str()}};
  launchers.insert(launchers.end(), std::begin(kLaunchers), std::end(kLaunchers));
  for (const auto& [rank, size, job, step] : launchers) {
    if (value_of(rank).empty()) continue;
    if (std::string_view(rank) == "SLURM_PROCID" && in_slurm_shell()) break;
    Launcher found{rank, number_in(rank), value_of(size).empty() ? 0 : number_in(size),
                   std::string(value_of(job))};
    if (!value_of(step).empty()) found.job.append(".").append(value_of(step));
    return found;
  }
  return std::nullopt;
}

}  // namespace aqlprof::run
