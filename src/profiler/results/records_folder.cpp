// The records folder and its run.json.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "base/escape.h"
#include "base/output_file.h"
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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Run, command, host, simulated, agents, definitions, passes, name_form,
                                   agent_index)

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRunFormat = "aqlprof-run";
constexpr int kRunVersion = 1;
constexpr std::string_view kRunFile = "run.json";
constexpr std::string_view kRecordsSuffix = "_records";
constexpr std::string_view kPassPrefix = "pass_";
constexpr uintmax_t kMaxRunBytes = 64 << 20;
constexpr size_t kMaxPasses = 100000;
constexpr int kMaxDepth = 16;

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
  if (run.passes > kMaxPasses) throw std::runtime_error(fmt::format("it has over {} passes", kMaxPasses));
  return run;
}

bool holds_plan(const fs::path& records, const Run& run) {
  try {
    return same_plan(load_run(records), run);
  } catch (const std::runtime_error&) {
    return false;
  }
}

// Keeps jobs that start together from clearing each other's passes, where the file system has locks.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace

fs::path records_folder(const fs::path& prefix) { return fs::path(prefix) += kRecordsSuffix; }

fs::path pass_folder(const fs::path& records, size_t pass) {
  return records / fmt::format("{}{}", kPassPrefix, pass);
}

std::vector<fs::path> find_records(const std::vector<fs::path>& folders) {
  std::vector<fs::path> all;
  std::set<fs::path> seen;
  for (const fs::path& folder : folders) {
    if (!fs::is_directory(folder)) {
      throw std::runtime_error(fmt::format("{} {}; name the output folder of an `aqlprof run`",
                                           folder.string(),
                                           fs::exists(folder) ? "is not a folder" : "does not exist"));
    }
    std::set<fs::path> found;
    if (fs::canonical(folder).string().ends_with(kRecordsSuffix) && fs::exists(folder / kRunFile)) {
      found.insert(folder);
    }
    for (const auto& entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
      const fs::path& path = entry.path();
      if (path.string().ends_with(kRecordsSuffix) && fs::exists(path / kRunFile)) found.insert(path);
    }
    if (found.empty()) {
      throw std::runtime_error(
          fmt::format("{} holds no results of `aqlprof run`: there is no NAME{}/{} in it", folder.string(),
                      kRecordsSuffix, kRunFile));
    }
    std::ranges::copy_if(found, std::back_inserter(all),
                         [&](const fs::path& path) { return seen.insert(fs::canonical(path)).second; });
  }
  return all;
}

void save_run(const fs::path& records, const Run& run, std::optional<size_t> only_pass) {
  // JSON holds only UTF-8, and arguments may be any bytes.
  Run saved = run;
  for (std::string& word : saved.command) word = valid_utf8(word);
  nlohmann::json json = saved;
  json["format"] = kRunFormat;
  json["version"] = kRunVersion;
  json["rank"] = run.rank ? nlohmann::json(*run.rank) : nullptr;

  OutputFile file(records / kRunFile);
  file.write(json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  const FolderLock lock(records);
  if (only_pass && holds_plan(records, saved)) {
    fs::remove_all(pass_folder(records, *only_pass));
  } else {
    for (const auto& entry : fs::directory_iterator(records)) {
      if (entry.path().filename().string().starts_with(kPassPrefix)) fs::remove_all(entry.path());
    }
  }
  file.commit();
  for (size_t pass = only_pass.value_or(1); pass <= only_pass.value_or(run.passes); ++pass) {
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
