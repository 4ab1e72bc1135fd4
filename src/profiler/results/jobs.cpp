#include "profiler/results/jobs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace aqlprof::results {
namespace {

struct JobOfRanks {
  size_t index;
  const Run* first;
  std::set<uint32_t> ranks;

  // Ranks may run different commands.
  bool takes(const Run& run) const {
    return run.ranks == first->ranks && run.job == first->job && run.simulated == first->simulated &&
           !ranks.contains(*run.rank);
  }
};

// DIR/NAME, as it was given to the run.
std::string job_name(const RecordedRun& recorded) {
  std::string name = recorded.folder.lexically_normal();
  const std::string rank = recorded.run.rank ? fmt::format("_rank{}", *recorded.run.rank) : "";
  for (const std::string_view ending : {std::string_view("/"), kRecordsSuffix, std::string_view(rank)}) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  return name;
}

}  // namespace

std::vector<std::string> assign_jobs(std::vector<RecordedRun>& runs) {
  std::vector<RecordedRun*> by_start;
  by_start.reserve(runs.size());
  for (RecordedRun& recorded : runs) by_start.push_back(&recorded);
  std::ranges::stable_sort(by_start, {}, [](const RecordedRun* recorded) { return recorded->run.started; });

  std::vector<std::string> names;
  std::vector<JobOfRanks> jobs;
  for (RecordedRun* recorded : by_start) {
    const Run& run = recorded->run;
    recorded->job = names.size();
    if (run.rank) {
      auto job =
          std::find_if(jobs.rbegin(), jobs.rend(), [&](const JobOfRanks& one) { return one.takes(run); });
      if (job == jobs.rend()) {
        jobs.push_back({names.size(), &run});
        job = jobs.rbegin();
      }
      job->ranks.insert(*run.rank);
      recorded->job = job->index;
    }
    if (recorded->job == names.size()) names.push_back(job_name(*recorded));
  }
  return names;
}

}  // namespace aqlprof::results
