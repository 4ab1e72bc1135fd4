// Finds the records folders that a report is made of: those of the latest job under each name.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "profiler/results/rocpd_reader.h"
#include "profiler/results/run.h"

namespace aqlprof::results {
namespace {

namespace fs = std::filesystem;

struct Candidate {
  fs::path records;
  fs::path home;  // the same, or the folder whose place an unfinished run was to take
  Run run;

  bool finished() const { return records == home; }
};

using Series = std::vector<Candidate>;

// Follows links, and visits each folder once.
void search(const fs::path& folder, std::set<fs::path>& seen, std::set<fs::path>& homes) {
  std::error_code error;
  const fs::path real = canonical(folder, error);
  if (error || !seen.insert(real).second) return;
  const bool is_home = real.string().ends_with(kRecordsSuffix) || folder.string().ends_with(kRecordsSuffix);
  if (is_home && (has_run_file(folder) || !unfinished_records(folder).empty())) homes.insert(folder);
  // A folder is known by its own name before that of a link to it.
  std::set<std::pair<bool, fs::path>> inner;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (is_home && entry.path().filename().string().starts_with(kUnfinished)) continue;
    // A link to a folder above would bring in all that lies beside this one.
    if (!entry.is_directory(error)) continue;
    if (entry.is_symlink() && real.string().starts_with((canonical(entry, error) / "").string())) continue;
    inner.emplace(entry.is_symlink(), entry.path());
  }
  for (const auto& [linked, path] : inner) search(path, seen, homes);
}

// The same for all ranks that were started with one -d and -o.
std::string series_name(const Candidate& candidate) {
  const Run& run = candidate.run;
  fs::path name = canonical(candidate.home);
  if (!run.name_pattern.empty()) {
    for (auto depth = std::ranges::count(run.name_pattern, '/'); depth >= 0; --depth)
      name = name.parent_path();
    return name / run.name_pattern;
  }
  const std::string ending =
      (run.rank ? fmt::format("_rank{}", *run.rank) : "") + std::string(kRecordsSuffix);
  const std::string& text = name.native();
  return text.ends_with(ending) ? text.substr(0, text.size() - ending.size()) : text;
}

bool of_one_job(const Run& run, const Run& latest) {
  // A name with the process's id is never used again.
  if (run.name_pattern.find("%pid%") != std::string::npos) return true;
  if (run.rank.has_value() != latest.rank.has_value()) return run.started == latest.started;
  const bool other_pass = run.passes > 1 && run.passes == latest.passes && run.command == latest.command;
  return run.ranks == latest.ranks && (run.job == latest.job || other_pass);
}

// "rank 3", or "ranks 0, 2-5".
std::string ranks_text(const std::vector<std::pair<uint32_t, uint32_t>>& spans) {
  std::vector<std::string> parts;
  parts.reserve(spans.size());
  for (const auto& [first, last] : spans) {
    parts.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  const bool one = spans.size() == 1 && spans[0].first == spans[0].second;
  return fmt::format("rank{} {}", one ? "" : "s", fmt::join(parts, ", "));
}

// Takes each pass of a home from its finished run, or else from its newest unfinished one.
class PassChoice {
 public:
  bool takes(const Candidate& candidate) {
    std::set<size_t> passes;
    for (size_t pass = 1; pass <= candidate.run.passes; ++pass) {
      if (!own_record_files(candidate.records, pass).empty()) passes.insert(pass);
    }
    const bool repeats = std::ranges::any_of(passes, [&](size_t pass) { return taken_.contains(pass); });
    if (!taken_.empty() && (repeats || !same_plan(*plan_, candidate.run))) return false;
    plan_ = &candidate.run;
    taken_.merge(passes);
    return true;
  }

 private:
  const Run* plan_ = nullptr;
  std::set<size_t> taken_;
};

void note_absent_ranks(const std::string& name, uint32_t size, const std::set<uint32_t>& present,
                       std::vector<std::string>& notices) {
  std::vector<std::pair<uint32_t, uint32_t>> absent;
  uint32_t next = 0;
  for (const uint32_t rank : present) {
    if (rank >= size) break;
    if (rank > next) absent.emplace_back(next, rank - 1);
    next = rank + 1;
  }
  if (next < size) absent.emplace_back(next, size - 1);
  if (absent.empty()) return;
  notices.push_back(fmt::format("{}: the results of {} of {} are missing", name, ranks_text(absent), size));
}

void choose(const std::string& name, Series& series, std::set<fs::path>& chosen,
            std::vector<std::string>& notices) {
  std::ranges::stable_sort(series, std::greater(), [](const Candidate& candidate) {
    return std::pair(candidate.finished(), candidate.run.started);
  });
  std::map<fs::path, PassChoice> homes;
  std::map<uint32_t, std::set<uint32_t>> present;  // by the size of the job
  std::set<uint32_t> stale;
  for (const Candidate& candidate : series) {
    const Run& run = candidate.run;
    if (of_one_job(run, series.front().run) && homes[candidate.home].takes(candidate)) {
      chosen.insert(candidate.records);
      if (run.rank) present[run.ranks].insert(*run.rank);
    } else if (candidate.finished() && run.rank) {
      stale.insert(*run.rank);
    } else {
      notices.push_back(fmt::format("{} is of {} run, and is left out; name that folder alone to see it",
                                    candidate.records.string(),
                                    candidate.finished() ? "an earlier" : "an unfinished"));
    }
  }
  for (const auto& [size, ranks] : present) note_absent_ranks(name, size, ranks, notices);

  std::vector<std::pair<uint32_t, uint32_t>> spans;
  for (const uint32_t rank : stale) {
    if (spans.empty() || spans.back().second + 1 != rank) spans.emplace_back(rank, rank);
    spans.back().second = rank;
  }
  if (spans.empty()) return;
  notices.push_back(
      fmt::format("{}: the results of {} are of an earlier job, and are left out", name, ranks_text(spans)));
}

}  // namespace

std::vector<fs::path> find_records(const std::vector<fs::path>& folders, std::vector<std::string>& notices) {
  std::vector<fs::path> all;
  std::set<fs::path> known;
  std::set<fs::path> chosen;
  std::map<std::string, Series> by_name;
  for (const fs::path& folder : folders) {
    std::set<fs::path> seen;
    std::set<fs::path> homes;
    search(folder, seen, homes);
    // A run's records hold all that its database does.
    const std::vector<fs::path> databases = homes.empty() ? find_databases(folder) : std::vector<fs::path>();
    for (const fs::path& database : databases) {
      if (known.insert(canonical(database)).second) chosen.insert(all.emplace_back(database));
    }
    if (!databases.empty()) continue;
    if (!fs::is_directory(folder)) {
      throw std::runtime_error(fmt::format("{} {}; name the output folder of an `aqlprof run`",
                                           folder.string(),
                                           fs::exists(folder) ? "is not a folder" : "does not exist"));
    }
    if (homes.empty()) {
      throw std::runtime_error(
          fmt::format("{} holds no results of `aqlprof run`: there is no NAME{}/run.json in it, and no "
                      "database of rocprofv3's",
                      folder.string(), kRecordsSuffix));
    }
    for (const fs::path& home : homes) {
      std::vector<fs::path> runs = unfinished_records(home);
      if (has_run_file(home)) runs.insert(runs.begin(), home);
      for (const fs::path& records : runs) {
        if (!known.insert(canonical(records)).second) continue;
        all.push_back(records);
        try {
          Candidate candidate{records, home, load_run(records)};
          by_name[series_name(candidate)].push_back(std::move(candidate));
        } catch (const std::runtime_error&) {
          chosen.insert(records);  // for the survey to name
        }
      }
    }
  }
  for (auto& [name, series] : by_name) choose(fs::proximate(name), series, chosen, notices);
  std::erase_if(all, [&](const fs::path& records) { return !chosen.contains(records); });
  return all;
}

std::vector<fs::path> find_records(const std::vector<fs::path>& folders) {
  std::vector<std::string> unread;
  return find_records(folders, unread);
}

}  // namespace aqlprof::results
