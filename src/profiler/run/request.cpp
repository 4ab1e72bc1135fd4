#include "profiler/run/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <stdexcept>

#include "base/escape.h"
#include "base/parse.h"
#include "base/words.h"
#include "profiler/run/collection.h"
#include "profiler/run/host_tracing.h"
#include "profiler/run/summary_options.h"

namespace aqlprof::run {
namespace {

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

// Also takes the remarks out of the job.
void check_support(Options& job, std::vector<std::string>& notices) {
  if (const auto remarks = job.extract(std::string(kRemarks))) {
    for (const Value& remark : remarks.mapped()) notices.push_back(remark.origin + ": " + remark.text);
  }
  std::vector<std::string> left_out;
  for (const auto& [key, values] : job) {
    const OptionSpec& spec = *find_option(key);
    if (spec.shape == Shape::kTruth && !is_on(job, key)) continue;
    if (spec.support == Support::kNoEffect) {
      notices.push_back(values[0].origin + " is not supported, and is not needed: it has no effect");
    } else if (spec.support == Support::kLeftOut) {
      left_out.push_back(values[0].origin);
    } else if (spec.support == Support::kRefused) {
      throw std::invalid_argument(values[0].origin +
                                  ": not supported. aqlprof must start the program itself");
    }
  }
  if (left_out.empty()) return;
  notices.push_back(fmt::format("{}: not supported, and left out", fmt::join(left_out, ", ")));
}

void check_replay_mode(const Options& job, std::vector<std::string>& notices) {
  const auto found = job.find("replay_mode");
  if (found == job.end()) return;
  const Value& mode = found->second[0];
  if (lower_case(mode.text) == "application") return;
  notices.push_back(fmt::format("{}: {} is not supported; each pass runs the whole program", mode.origin,
                                in_quotes(mode.text)));
}

// As in rocprofv3.
void add_defaults_from_environment(Options& job) {
  for (const auto& [key, variable] : {std::pair{"output_directory", "ROCPROF_OUTPUT_PATH"},
                                      {"output_file", "ROCPROF_OUTPUT_FILE_NAME"},
                                      {"preload", "ROCPROF_PRELOAD"},
                                      {"profile_mpi_ranks", "ROCPROF_MPI_RANKS"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') job.try_emplace(key, Values{{value, variable}});
  }
}

void add_outputs(const Options& job, writers::Outputs& outputs, std::vector<std::string>& notices) {
  const Values formats = job.contains("output_format") ? job.at("output_format") : Values{{"csv"}};
  const std::vector<std::string> names = split_words(joined(formats));
  outputs.csv |= names.empty();
  for (const std::string& name : names) {
    const std::string remark =
        with_origin(formats[0].origin, [&] { return writers::add_format(name, outputs); });
    if (!remark.empty()) notices.push_back(fmt::format("{}: {}", formats[0].origin, remark));
  }
  outputs.stats |= is_on(job, "stats");
  add_summaries(job, outputs, notices);
  // With nothing else to show, a job is for the times.
  const bool only_times = !job.contains("pmc") && !job.contains("set") && !job.contains("pmc_groups") &&
                          !job.contains("spm") && !is_on(job, "advanced_thread_trace") &&
                          !job.contains("kernel_trace");
  outputs.kernel_trace |= only_times || is_on(job, "kernel_trace");
}

results::AgentIndex agent_index(const std::string& text) {
  const std::string kind = lower_case(text);
  if (kind == "absolute") return results::AgentIndex::kAbsolute;
  if (kind == "relative") return results::AgentIndex::kRelative;
  if (kind == "type-relative" || kind == "type_relative") return results::AgentIndex::kTypeRelative;
  throw std::invalid_argument(in_quotes(text) + " is not absolute, relative or type-relative");
}

void add_collection(Request& request, Collection added) {
  const auto pools_with = [&](const Collection& other) {
    const bool plain = !added.trace && !other.trace && !added.spm && !other.spm && added.groups.empty() &&
                       other.groups.empty();
    return plain && added.counters.empty() == other.counters.empty() && added.choice == other.choice &&
           (added.choice.empty() || added.filter.name_form == other.filter.name_form);
  };
  const auto pool = std::ranges::find_if(request.collections, pools_with);
  if (pool == request.collections.end()) {
    request.collections.push_back(std::move(added));
  } else {
    const size_t job = pool->counters.empty() ? 0 : pool->counters.back().job + 1;
    for (CounterRequest& counter : added.counters) counter.job = job;
    std::ranges::move(added.counters, std::back_inserter(pool->counters));
  }
}

std::vector<std::string> counter_names(const Options& job) {
  std::vector<std::string> names;
  for (const char* key : {"pmc", "pmc_groups"}) {
    for (const Value& value : job.contains(key) ? job.at(key) : Values()) {
      for (const CounterRequest& counter : counter_requests(value)) names.push_back(counter.name);
    }
  }
  return names;
}

// rocprofv3 makes a pass of each --pmc flag, and then of each job of a file. One alone gets no folder.
std::vector<writers::JobFolder> flag_folders(const Options& flags, const std::vector<Options>& jobs) {
  if (!flags.contains("pmc")) return {};
  std::vector<writers::JobFolder> folders;
  bool is_new_flag = true;
  for (const Value& value : flags.at("pmc")) {
    if (!value.text.empty() && is_new_flag) folders.push_back({fmt::format("pass_{}", folders.size() + 1)});
    is_new_flag = value.text.empty();
    for (const CounterRequest& counter : counter_requests(value))
      folders.back().counters.push_back(counter.name);
  }
  const bool is_alone = folders.size() == 1 && std::ranges::all_of(jobs, [](const Options& job) {
                          return counter_names(job).empty();
                        });
  return is_alone ? std::vector<writers::JobFolder>() : folders;
}

// One request, and the options of which one set of files can have only one value.
struct Draft {
  Request request;
  Options common;

  void add(const Options& job, std::vector<std::string>& notices) {
    for (const char* key : {"mangled_kernels", "truncate_kernels", "agent_index"}) {
      if (job.contains(key)) replace_option(common, *find_option(key), job.at(key));
    }
    for (const Value& list : job.contains("preload") ? job.at("preload") : Values()) {
      std::istringstream libraries(list.text);
      for (std::string library; std::getline(libraries, library, ':');) {
        if (!library.empty()) add_once(request.preload, library);
      }
    }
    if (job.contains("extra_counters")) {
      for (const Value& file : job.at("extra_counters")) add_once(request.definition_files, file.text);
    }
    for (const Value& file : job.contains("rules") ? job.at("rules") : Values())
      add_once(request.rule_files, file.text);
    add_host_tracing(job, request.host, notices);
    add_outputs(job, request.outputs, notices);
    for (Collection& collection : read_collections(job, notices))
      add_collection(request, std::move(collection));
    request.kokkos |= is_on(job, "kokkos_trace");
    request.writes_config |= is_on(job, "output_config");
    read_option(job, "minimum_output_data", request.least_bytes,
                [](const std::string& text) { return parse_number(text, 0, UINT64_MAX / 1024) * 1024; });
    request.jobs.push_back(job);
  }

  void add_folder(const std::string& name, const std::vector<std::string>& counters) {
    if (!name.empty() && !counters.empty()) request.outputs.job_folders.push_back({name, counters});
  }

  Request finish(std::vector<std::string>& notices) {
    if (is_on(common, "truncate_kernels")) request.name_form = results::NameForm::kTruncated;
    if (is_on(common, "mangled_kernels")) {
      if (is_on(common, "truncate_kernels"))
        notices.emplace_back("-T has no effect on the mangled names of -M");
      request.name_form = results::NameForm::kMangled;
    }
    read_option(common, "agent_index", request.agent_index, agent_index);
    check_support(common, notices);
    if (request.outputs.job_folders.size() > writers::kMostJobFolders) {
      request.outputs.job_folders.resize(writers::kMostJobFolders);
      notices.push_back(
          fmt::format("only the first {} jobs get a folder of their own", writers::kMostJobFolders));
    }
    if (request.outputs.stats && !request.outputs.csv) {
      notices.emplace_back("--stats writes a CSV file, so it has no effect without the format csv");
    }
    return std::move(request);
  }
};

}  // namespace

Requests make_requests(const Options& flags, const std::vector<Options>& jobs,
                       const std::vector<std::string>& job_folders) {
  Requests all;
  std::vector<Draft> drafts;
  std::vector<std::string> notices;
  const std::vector<writers::JobFolder> first_folders = flag_folders(flags, jobs);
  size_t number = 0;
  for (Options job : jobs.empty() ? std::vector<Options>(1) : jobs) {
    const std::vector<std::string> own_counters = counter_names(job);
    for (const auto& [key, values] : flags) add_option(job, *find_option(key), values);
    add_defaults_from_environment(job);
    check_support(job, notices);
    check_replay_mode(job, notices);
    expand_trace_groups(job);
    all.list_counters |= is_on(job, "list_avail");
    all.echo |= is_on(job, "echo");
    read_option(job, "profile_mpi_ranks", all.ranks, number_ranges);
    const auto as_it_is = [](const std::string& text) { return text; };
    read_option(job, "mpi_world_rank_variable", all.rank_variable, as_it_is);
    read_option(job, "mpi_world_size_variable", all.size_variable, as_it_is);

    const std::string directory = job.contains("output_directory") ? joined(job["output_directory"]) : "";
    const std::string name = job.contains("output_file") ? joined(job["output_file"]) : "%hostname%/%pid%";
    auto draft = std::ranges::find_if(drafts, [&](const Draft& other) {
      return other.request.directory == directory && other.request.name == name;
    });
    if (draft == drafts.end()) {
      draft = drafts.insert(draft, {.request = {directory, name, {.job_folders = first_folders}}});
    }
    draft->add(job, notices);
    const std::string folder = number < job_folders.size() ? job_folders[number] : "";
    ++number;
    if (first_folders.empty() || !folder.starts_with("pass_")) draft->add_folder(folder, counter_names(job));
    if (!first_folders.empty())
      draft->add_folder(fmt::format("pass_{}", first_folders.size() + number), own_counters);
  }

  for (Draft& draft : drafts) all.requests.push_back(draft.finish(notices));
  std::set<std::string> said;
  std::ranges::copy_if(notices, std::back_inserter(all.notices),
                       [&](const std::string& line) { return said.insert(line).second; });
  return all;
}

}  // namespace aqlprof::run
