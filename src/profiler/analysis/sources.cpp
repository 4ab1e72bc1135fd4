#include "profiler/analysis/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <vector>

#include "base/escape.h"
#include "base/words.h"
#include "profiler/analysis/run_reader.h"
#include "profiler/analysis/table_reader.h"
#include "profiler/results/rocpd_reader.h"

namespace aqlprof::analysis {
namespace {

namespace fs = std::filesystem;

// In small letters, and without .gz.
std::string plain_name(const fs::path& file) {
  return lower_case((file.extension() == ".gz" ? file.stem() : file.filename()).native());
}

struct Folder {
  std::map<std::string, fs::path> files;  // by their plain names

  // Those whose names start and end so.
  std::vector<fs::path> matching(std::string_view start, std::string_view end) const {
    std::vector<fs::path> found;
    for (const auto& [name, path] : files) {
      if (name.starts_with(start) && name.ends_with(end)) found.push_back(path);
    }
    return found;
  }
};

Folder list_folder(const fs::path& path) {
  Folder folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.empty() ? "." : path)) {
    if (entry.is_regular_file()) folder.files.emplace(plain_name(entry.path()), entry.path());
  }
  return folder;
}

// What comes before the kind of a file of rocprofv3 in its plain name, which stands for a process.
std::string prefix_of(const fs::path& table) {
  const std::string name = plain_name(table);
  for (const CallTables::Kind& kind : CallTables::kKinds) {
    if (name.ends_with(kind.ending)) return name.substr(0, name.size() - kind.ending.size());
  }
  return name.substr(0, std::min(name.rfind("counter_collection"), name.rfind("kernel_trace")));
}

bool has_calls(std::string_view name) {
  return std::ranges::any_of(CallTables::kKinds,
                             [&](const auto& kind) { return name.ends_with(kind.ending); });
}

// Null if there are none, or with a notice if they cannot be read: the kernels do without them.
std::unique_ptr<CallTables> read_calls(const Folder& folder, const std::string& prefix,
                                       std::vector<std::string>& notices) {
  std::map<results::SpanKind, fs::path> files;
  for (const auto& [ending, kind] : CallTables::kKinds) {
    const auto found = folder.files.find(prefix + std::string(ending));
    if (found != folder.files.end()) files[kind] = found->second;
  }
  try {
    return files.empty() ? nullptr : std::make_unique<CallTables>(files, notices);
  } catch (const std::runtime_error& error) {
    notices.push_back(fmt::format("the calls of a process are left out: {}", error.what()));
    return nullptr;
  }
}

GpuFile gpus_for(const fs::path& table, const Folder& folder, const std::string& named_gpu) {
  if (!named_gpu.empty()) return {{{"", {named_gpu, metrics::typical_topology(named_gpu)}}}};
  if (folder.files.contains("sysinfo.csv")) return read_sysinfo(folder.files.at("sysinfo.csv"));
  // The one with the table's prefix, if there is one for each process.
  if (const auto own = folder.files.find(prefix_of(table) + "agent_info.csv"); own != folder.files.end())
    return read_agent_info(own->second);
  if (const auto any = folder.matching("", "agent_info.csv"); !any.empty()) return read_agent_info(any[0]);
  throw std::runtime_error(
      fmt::format("{} has no agent_info.csv or sysinfo.csv beside it, so name its GPU, as in --gpu MI300X",
                  shown_path(table.native())));
}

// rocprofv3 puts each pass in a folder pmc_N or pass_N.
std::string pass_of(const fs::path& table) {
  std::string pass;
  for (const fs::path& part : table.parent_path()) {
    if (part.native().starts_with("pmc_") || part.native().starts_with("pass_")) pass = part;
  }
  return pass;
}

Workload read_runs(const fs::path& folder, Grouping grouping) {
  RunReader reader(grouping);
  results::Sink* const sinks[] = {&reader};
  std::vector<std::string> notices;
  const std::vector<fs::path> records = results::find_records({folder}, notices);
  const bool has_databases = std::any_of(records.begin(), records.end(),
                                         [](const fs::path& each) { return fs::is_regular_file(each); });
  return reader.workload(results::merge(records, sinks, notices), has_databases);
}

// pmc_perf.csv joins the files of the passes, where it is there.
Workload read_compute_workload(const fs::path& path, const std::string& gpu) {
  const Folder folder = list_folder(path);
  std::vector<fs::path> tables;
  for (const char* start : {"pmc_perf.", "results_", "pmc_perf_"}) {
    if (tables.empty()) tables = folder.matching(start, "csv");
  }
  if (tables.empty())
    throw std::runtime_error(shown_path(path.native()) + " has a sysinfo.csv, but no pmc_perf.csv");
  const GpuFile gpus = gpus_for(tables[0], folder, gpu);
  TableReader reader;
  for (const fs::path& table : tables) reader.read(table, gpus, table);
  const bool has_times =
      CsvReader(tables[0], {"Kernel_Name"}).column({"Start_Timestamp", "BeginNs"}).has_value();
  if (!has_times && folder.files.contains("timestamps.csv"))
    reader.read(folder.files.at("timestamps.csv"), gpus, "");
  return reader.finish();
}

Workload read_tables(const std::set<fs::path>& tables, const std::string& gpu, Grouping grouping) {
  std::map<fs::path, std::map<std::string, std::vector<fs::path>>> processes;  // by folder and prefix
  for (const fs::path& table : tables) processes[table.parent_path()][prefix_of(table)].push_back(table);

  TableReader reader(grouping);
  Workload& workload = reader.workload();
  for (const auto& [path, prefixes] : processes) {
    const Folder folder = list_folder(path);
    for (const auto& [prefix, files] : prefixes) {
      const auto calls = read_calls(folder, prefix, workload.notices);
      for (const fs::path& table : files) {
        if (!has_calls(plain_name(table)))
          reader.read(table, gpus_for(table, folder, gpu), pass_of(table), calls.get());
      }
      if (!calls) continue;
      const std::string label = path / prefix.substr(0, prefix.find_last_not_of('_') + 1);
      workload.timelines.push_back(calls->finish(label, workload.origin != Origin::kMeasured));
    }
  }
  if (workload.timelines.size() == 1) workload.timelines[0].process.clear();
  return reader.finish();
}

}  // namespace

Workload read_workload(const fs::path& path, const std::string& gpu, Grouping grouping) {
  const std::string shown = shown_path(path.native());
  if (!fs::exists(path)) throw std::runtime_error(shown + " does not exist");
  const bool has_databases = !results::find_databases(path).empty();
  if (!fs::is_directory(path))
    return has_databases ? read_runs(path, grouping) : read_tables({path}, gpu, grouping);

  std::set<fs::path> workloads;
  std::set<fs::path> tables;
  for (const auto& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
    const std::string name = plain_name(entry.path());
    if (name == "run.json" && plain_name(entry.path().parent_path()).ends_with(results::kRecordsSuffix))
      return read_runs(path, grouping);
    if (name == "sysinfo.csv" || name == "pmc_perf.csv") workloads.insert(entry.path().parent_path());
    if (name.ends_with("counter_collection.csv") || name.ends_with("kernel_trace.csv") || has_calls(name))
      tables.insert(entry.path());
  }
  if (workloads.size() > 1) {
    throw std::runtime_error(fmt::format("{} holds {} workloads: name one, such as {}", shown,
                                         workloads.size(), shown_path(workloads.begin()->native())));
  }
  if (!workloads.empty()) return read_compute_workload(*workloads.begin(), gpu);
  const auto has_dispatches = [](const fs::path& table) { return !has_calls(plain_name(table)); };
  if (has_databases ? std::ranges::any_of(tables, has_dispatches) : !tables.empty())
    return read_tables(tables, gpu, grouping);
  if (has_databases) return read_runs(path, grouping);
  throw std::runtime_error(shown +
                           " holds no results of `aqlprof run`, no counter_collection.csv or "
                           "kernel_trace.csv of rocprofv3, and no workload of rocprof-compute");
}

}  // namespace aqlprof::analysis
