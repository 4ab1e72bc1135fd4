#include "profiler/analysis/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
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

GpuFile gpus_for(const fs::path& table, const Folder& folder, const std::string& named_gpu) {
  if (!named_gpu.empty()) return {{{"", {named_gpu, metrics::typical_topology(named_gpu)}}}};
  if (folder.files.contains("sysinfo.csv")) return read_sysinfo(folder.files.at("sysinfo.csv"));
  // The one with the table's prefix, if there is one for each process.
  const std::string name = plain_name(table);
  const std::string prefix =
      name.substr(0, std::min(name.rfind("counter_collection"), name.rfind("kernel_trace")));
  if (const auto own = folder.files.find(prefix + "agent_info.csv"); own != folder.files.end())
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

Workload read_tables(const std::set<fs::path>& tables, const std::string& gpu) {
  TableReader reader;
  std::map<fs::path, Folder> folders;
  for (const fs::path& table : tables) {
    const auto [folder, is_new] = folders.try_emplace(table.parent_path());
    if (is_new) folder->second = list_folder(table.parent_path());
    reader.read(table, gpus_for(table, folder->second, gpu), pass_of(table));
  }
  return reader.finish();
}

}  // namespace

Workload read_workload(const fs::path& path, const std::string& gpu, Grouping grouping) {
  const std::string shown = shown_path(path.native());
  if (!fs::exists(path)) throw std::runtime_error(shown + " does not exist");
  const bool has_databases = !results::find_databases(path).empty();
  if (!fs::is_directory(path)) return has_databases ? read_runs(path, grouping) : read_tables({path}, gpu);

  std::set<fs::path> workloads;
  std::set<fs::path> tables;
  for (const auto& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
    const std::string name = plain_name(entry.path());
    if (name == "run.json" && plain_name(entry.path().parent_path()).ends_with(results::kRecordsSuffix))
      return read_runs(path, grouping);
    if (name == "sysinfo.csv" || name == "pmc_perf.csv") workloads.insert(entry.path().parent_path());
    if (name.ends_with("counter_collection.csv") || name.ends_with("kernel_trace.csv"))
      tables.insert(entry.path());
  }
  if (workloads.size() > 1) {
    throw std::runtime_error(fmt::format("{} holds {} workloads: name one, such as {}", shown,
                                         workloads.size(), shown_path(workloads.begin()->native())));
  }
  if (!workloads.empty()) return read_compute_workload(*workloads.begin(), gpu);
  if (!tables.empty()) return read_tables(tables, gpu);
  if (has_databases) return read_runs(path, grouping);
  throw std::runtime_error(shown +
                           " holds no results of `aqlprof run`, no counter_collection.csv or "
                           "kernel_trace.csv of rocprofv3, and no workload of rocprof-compute");
}

}  // namespace aqlprof::analysis
