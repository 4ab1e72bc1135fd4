// Finds databases, the processes in them, and which of those belong to one run.

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/escape.h"
#include "base/parse.h"
#include "profiler/results/database.h"
#include "profiler/results/rocpd_reader.h"

namespace aqlprof::results {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kSchemaVersion = 3;

bool is_database(const fs::path& path) {
  constexpr std::string_view kMagic = "SQLite format 3";
  std::error_code error;
  std::string start(kMagic.size(), '\0');
  return is_regular_file(path, error) && std::ifstream(path).read(start.data(), kMagic.size()) &&
         start == kMagic;
}

std::vector<Agent> read_agents(const Database& database, const std::string& guid) {
  std::vector<Agent> agents;
  Statement query(database,
                  "SELECT type, absolute_index, logical_index, type_index, name, vendor_name, product_name, "
                  "model_name, extdata FROM rocpd_info_agent WHERE guid = ? ORDER BY absolute_index");
  for (query.start(guid); query.next_row();) {
    Agent& agent = agents.emplace_back(Agent{.is_gpu = query.text(0) == "GPU",
                                             .node_id = query.number(1),
                                             .logical_node_id = query.number(2),
                                             .type_index = query.number(3),
                                             .name = query.text(4),
                                             .vendor_name = query.text(5),
                                             .product_name = query.text(6),
                                             .model_name = query.text(7)});
    const auto details = nlohmann::json::parse(query.text(8), nullptr, false);
    if (!details.is_object()) continue;
    for (const auto& entry : details.items()) {
      const bool is_identity = entry.key() == "type" || entry.key() == "gpu_index" || entry.key() == "size" ||
                               entry.key().find("node_") != std::string::npos;
      if (entry.value().is_number_unsigned() && !is_identity) agent.properties[entry.key()] = entry.value();
    }
  }
  return agents;
}

std::vector<DatabaseProcess> read_processes(const fs::path& file) {
  const Database database(file, Database::Access::kRead, "cannot read " + file.string() + " as rocpd");
  Statement version(database,
                    "SELECT value, CAST(value AS INTEGER) FROM rocpd_metadata WHERE tag = 'schema_version'");
  while (version.next_row()) {
    if (version.integer(1) == kSchemaVersion) continue;
    throw std::runtime_error(
        fmt::format("cannot read {}: it has version {} of rocpd's schema, and this aqlprof reads {}.x",
                    file.string(), in_quotes(version.text(0)), kSchemaVersion));
  }
  Run model;
  for (Statement notes(database, "SELECT tag FROM rocpd_metadata WHERE value = 'true'"); notes.next_row();) {
    model.simulated |= notes.text(0) == "simulated";
    model.executed |= notes.text(0) == "executed";
  }
  std::vector<DatabaseProcess> found;
  Statement query(
      database,
      "SELECT guid, pid, ppid, command, hostname, start, \"end\", json_extract(extdata, '$.rank') + 1 "
      "FROM rocpd_info_process JOIN rocpd_info_node USING (guid)");
  while (query.next_row()) {
    DatabaseProcess& one = found.emplace_back(DatabaseProcess{file, query.text(0), model});
    one.run.command = {query.text(3)};
    one.run.host = query.text(4);
    if (query.number(7) > 0) one.run.rank = query.number(7) - 1;
    one.run.agents = read_agents(database, one.guid);
    one.process = {.pid = query.number(1),
                   .parent_pid = query.number(2),
                   .command = one.run.command,
                   .time_zero = query.integer(5)};
    one.end = query.integer(6);
  }
  return found;
}

// For DIR/pmc_2/HOST/NAME.db, that is DIR and 2. The pass is 0 if there is no such folder.
std::pair<fs::path, size_t> root_and_pass(const fs::path& file) {
  fs::path folder = file.lexically_normal().parent_path();
  for (int depth = 0; depth < 3; ++depth, folder = folder.parent_path()) {
    const std::string name = folder.filename();
    if (!name.starts_with("pmc_") && !name.starts_with("pass_")) continue;
    if (const auto pass = whole_number(name.substr(name.find('_') + 1))) return {folder.parent_path(), *pass};
  }
  return {file.lexically_normal().parent_path(), 0};
}

// Ranks and child processes have files whose names differ only in a number.
std::string without_digits(std::string name) {
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return name;
}

// A process that starts on a host after all others there have ended is of another run.
std::vector<DatabaseJob> split_by_time(std::vector<DatabaseProcess> processes) {
  std::ranges::stable_sort(processes, {}, [](const DatabaseProcess& one) { return one.process.time_zero; });
  std::map<std::string, std::pair<size_t, uint64_t>> hosts;  // the current job of each, and its end
  std::map<fs::path, size_t> files;
  std::vector<DatabaseJob> jobs;
  for (DatabaseProcess& one : processes) {
    auto& [job, end] = hosts.try_emplace(one.run.host, 0, one.end).first->second;
    if (one.process.time_zero > end && !files.contains(one.file)) ++job;
    end = std::max(end, one.end);
    jobs.resize(std::max(jobs.size(), job + 1));
    const size_t place = files.try_emplace(one.file, job).first->second;
    jobs[place].passes[0].push_back(std::move(one));
  }
  return jobs;
}

}  // namespace

std::vector<fs::path> find_databases(const fs::path& path) {
  if (!is_directory(path)) return is_database(path) ? std::vector{path} : std::vector<fs::path>();
  std::vector<fs::path> files;
  for (const auto& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
    if (entry.path().extension() == ".db" && is_database(entry)) files.push_back(entry);
  }
  std::ranges::sort(files);
  // What `aqlprof report` made of the others would count them twice.
  if (files.size() > 1) std::erase(files, path / "report_results.db");
  return files;
}

std::vector<DatabaseJob> survey_databases(const std::vector<fs::path>& files, Results& results) {
  std::map<std::tuple<fs::path, std::string, bool>, DatabaseJob> series;
  std::vector<std::string> damage;
  for (const fs::path& file : files) {
    try {
      const auto [root, pass] = root_and_pass(file);
      for (DatabaseProcess& one : read_processes(file)) {
        series[{root, without_digits(file.filename()), pass > 0}].passes[pass].push_back(std::move(one));
      }
    } catch (const std::runtime_error& error) {
      damage.emplace_back(error.what());
    }
  }
  if (!damage.empty() && series.empty() && results.jobs.empty()) throw std::runtime_error(damage[0]);
  for (const std::string& cause : damage) results.notices.push_back(cause + "; it is left out");
  results.incomplete |= !damage.empty();

  std::vector<DatabaseJob> jobs;
  for (auto& [key, whole] : series) {
    const bool has_passes = std::get<bool>(key);
    for (DatabaseJob& job : has_passes ? std::vector{whole} : split_by_time(whole.passes[0])) {
      for (auto& [pass, processes] : job.passes) {
        std::ranges::stable_sort(processes, {}, [](const DatabaseProcess& one) {
          return std::tie(one.run.rank, one.run.host, one.process.pid);
        });
      }
      job.index = results.jobs.size();
      const fs::path& name = has_passes ? std::get<fs::path>(key) : job.passes[0][0].file;
      results.jobs.push_back(name.empty() ? "." : name.string());
      jobs.push_back(std::move(job));
    }
  }
  return jobs;
}

}  // namespace aqlprof::results
