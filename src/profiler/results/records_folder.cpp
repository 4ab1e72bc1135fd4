// The records folder and its run.json.

#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "base/escape.h"
#include "base/output_file.h"
#include "profiler/records/records.h"
#include "profiler/results/run.h"

namespace aqlprof::metrics {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Definition, name, block, event, formula, unit, description, targets,
                                   origin)

}  // namespace aqlprof::metrics

namespace aqlprof::records {

NLOHMANN_JSON_SERIALIZE_ENUM(NameForm, {{NameForm::kDemangled, "demangled"},
                                        {NameForm::kMangled, "mangled"},
                                        {NameForm::kTruncated, "truncated"}})

}  // namespace aqlprof::records

namespace aqlprof::results {

NLOHMANN_JSON_SERIALIZE_ENUM(AgentIndex, {{AgentIndex::kRelative, "relative"},
                                          {AgentIndex::kAbsolute, "absolute"},
                                          {AgentIndex::kTypeRelative, "type-relative"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Agent, is_gpu, node_id, logical_node_id, type_index, name, vendor_name,
                                   product_name, model_name, properties, requests)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shortfall, pass, failed, cause)
// Those that every file has. See later_fields() for the others.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Run, command, host, simulated, agents, definitions, passes, name_form,
                                   agent_index)

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRunFormat = "aqlprof-run";
constexpr int kRunVersion = 1;
constexpr std::string_view kRunFile = "run.json";
constexpr std::string_view kPassPrefix = "pass_";
constexpr uintmax_t kMaxRunBytes = 64 << 20;
constexpr size_t kMaxPasses = 100000;
constexpr int kMaxDepth = 16;

// Visits the fields that older files lack, each with its object and its key.
void later_fields(auto& json, auto& run, const auto& visit) {
  visit(json, "executed", run.executed);
  visit(json, "ranks", run.ranks);
  visit(json, "job", run.job);
  visit(json, "name_pattern", run.name_pattern);
  visit(json, "started", run.started);
  visit(json, "shortfalls", run.shortfalls);
  visit(json, "outputs", run.outputs);
  for (size_t i = 0; i < run.agents.size(); ++i) {
    visit(json.at("agents").at(i), "cu_masks", run.agents[i].cu_masks);
    visit(json.at("agents").at(i), "origins", run.agents[i].origins);
  }
}

Run parse_run(const fs::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::strerror(errno));
  if (fs::file_size(path) > kMaxRunBytes) throw std::runtime_error("it is larger than 64 MiB");
  const auto json = nlohmann::json::parse(file, [](int depth, auto, auto&) {
    if (depth > kMaxDepth) throw std::runtime_error("it is nested too deeply");
    return true;
  });
  if (!json.is_object() || json.value("format", "") != kRunFormat) {
    throw std::runtime_error("it does not describe a run of aqlprof");
  }
  if (json.at("version") != kRunVersion) {
    throw std::runtime_error(fmt::format("it has format version {}, and this aqlprof reads version {}",
                                         json.at("version").dump(), kRunVersion));
  }
  auto run = json.get<Run>();
  if (!json.at("rank").is_null()) run.rank = json.at("rank").get<uint32_t>();
  later_fields(json, run, [](const nlohmann::json& object, const char* key, auto& field) {
    if (object.contains(key)) object.at(key).get_to(field);
  });
  if (run.passes > kMaxPasses) throw std::runtime_error(fmt::format("it has over {} passes", kMaxPasses));
  return run;
}

bool is_named(const fs::path& file, const char* pattern) {
  return fnmatch(pattern, file.filename().c_str(), 0) == 0;
}

}  // namespace

fs::path records_folder(const fs::path& prefix) { return fs::path(prefix) += kRecordsSuffix; }

fs::path pass_folder(const fs::path& records, size_t pass) {
  return records / fmt::format("{}{}", kPassPrefix, pass);
}

bool has_run_file(const fs::path& records) {
  std::error_code error;
  return exists(symlink_status(records / kRunFile, error));
}

std::vector<fs::path> unfinished_records(const fs::path& records) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> found;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(records, error)) {
    if (!entry.path().filename().string().starts_with(kUnfinished) || entry.is_symlink(error)) continue;
    for (const auto& inner : fs::directory_iterator(entry, error)) {
      const auto written = last_write_time(inner.path() / kRunFile, error);
      if (!error && inner.path().string().ends_with(kRecordsSuffix)) found.emplace(written, inner);
    }
  }
  std::vector<fs::path> newest_first;
  for (const auto& [written, path] : found) newest_first.push_back(path);
  return newest_first;
}

std::vector<fs::path> own_record_files(const fs::path& records, size_t pass) {
  if (!is_directory(pass_folder(records, pass))) return {};
  std::vector<fs::path> files = records::record_files(pass_folder(records, pass));
  std::erase_if(files, [](const fs::path& file) {
    return !is_named(file, "[0-9]*-[0-9]*.records") || is_named(file, "*[!0-9-]*.records");
  });
  return files;
}

std::vector<fs::path> own_trace_files(const fs::path& records, size_t pass) {
  std::string start = records.filename();
  start.resize(start.size() - kRecordsSuffix.size() + 1);
  std::set<fs::path> files;
  const auto add = [&](const fs::path& listed) {
    const fs::path file = records.parent_path() / listed.filename();
    const bool beside = listed.parent_path() == "../.." && file.filename().string().starts_with(start);
    if (beside && (is_named(file, "*.att") || is_named(file, "*.out")) && exists(file)) files.insert(file);
  };
  for (const fs::path& file : own_record_files(records, pass)) {
    try {
      records::RecordReader reader(file);
      while (const records::Record* record = reader.next()) {
        if (const auto* trace = std::get_if<records::TraceFile>(record)) add(trace->path);
        if (const auto* object = std::get_if<records::CodeObject>(record)) add(object->path);
      }
    } catch (const std::runtime_error&) {
      continue;  // what a damaged file no longer lists is not ours to touch
    }
  }
  return {files.begin(), files.end()};
}

void remove_pass(const fs::path& records, size_t pass) {
  for (const fs::path& file : own_trace_files(records, pass)) remove(file);
  for (const fs::path& file : own_record_files(records, pass)) remove(file);
  // The tool of version 1.0 left the first, empty.
  for (const fs::path& folder : {pass_folder(records, pass) / "traced", pass_folder(records, pass)})
    rmdir(folder.c_str());
}

void write_run(const fs::path& records, const Run& run) {
  // JSON holds only UTF-8, and arguments may be any bytes.
  Run saved = run;
  for (std::string& word : saved.command) word = valid_utf8(word);
  nlohmann::json json = saved;
  json["format"] = kRunFormat;
  json["version"] = kRunVersion;
  json["rank"] = run.rank ? nlohmann::json(*run.rank) : nullptr;
  later_fields(json, run,
               [](nlohmann::json& object, const char* key, const auto& field) { object[key] = field; });

  OutputFile file(records / kRunFile);
  file.write(json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  file.commit();
}

void save_run(const fs::path& records, const Run& run, std::optional<size_t> only_pass) {
  write_run(records, run);
  for (size_t pass = only_pass.value_or(1); pass <= only_pass.value_or(run.passes); ++pass) {
    remove_pass(records, pass);
    fs::create_directory(pass_folder(records, pass));
  }
}

Run load_run(const fs::path& records) {
  const fs::path path = records / kRunFile;
  const auto failure = [&](std::string_view cause) {
    return std::runtime_error(fmt::format("cannot read {}: {}", path.string(), terminal_text(cause)));
  };
  try {
    return parse_run(path);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view text = error.what();  // "[json.exception.KIND.NUMBER] cause"
    throw failure(fmt::format("it is damaged: {}", text.substr(text.find(' ') + 1)));
  } catch (const std::runtime_error& error) {
    throw failure(error.what());
  }
}

}  // namespace aqlprof::results
