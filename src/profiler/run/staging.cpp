#include "profiler/run/staging.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "base/escape.h"
#include "base/readable.h"
#include "profiler/records/records.h"

namespace aqlprof::run {
namespace {

namespace fs = std::filesystem;

bool failed_in(const results::Run& run, std::optional<size_t> pass = {}) {
  return std::ranges::any_of(run.shortfalls, [&](const results::Shortfall& shortfall) {
    return shortfall.failed && shortfall.pass == pass.value_or(shortfall.pass);
  });
}

std::optional<results::Run> earlier_run(const fs::path& records) {
  if (!results::has_run_file(records)) return std::nullopt;
  try {
    return results::load_run(records);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format(
        "{}. It is left as it is: move it away, or choose another name with -d or -o", error.what()));
  }
}

// Empty if the file is gone. It tells a file that we wrote from one that somebody has changed since.
std::string stamp_of(const fs::path& file) {
  std::error_code error;
  if (!is_regular_file(symlink_status(file, error))) return "";
  return fmt::format("{} {}", file_size(file), last_write_time(file).time_since_epoch().count());
}

// The records folder may be a link to another file system.
void move_file(const fs::path& file, const fs::path& folder) {
  const fs::path target = folder / file.filename();
  if (std::rename(file.c_str(), target.c_str()) == 0) return;
  copy_file(file, target, fs::copy_options::overwrite_existing);
  remove(file);
}

}  // namespace

Staging::Staging(fs::path prefix, const results::Run& run, std::optional<size_t> only_pass)
    : destination_(std::move(prefix)),
      home_(results::records_folder(destination_)),
      only_pass_(only_pass),
      passes_(run.passes),
      lock_(home_, only_pass),
      kind_(
          fmt::format("{}{}_", results::kUnfinished, only_pass ? fmt::format("pass{}", *only_pass) : "run")),
      folder_(home_ / fmt::format("{}{:08x}", kind_, std::random_device()())),
      prefix_(folder_ / destination_.filename()) {
  earlier_run(home_);
  const fs::path outputs = absolute(home_).parent_path();
  if (access(outputs.c_str(), W_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to " + outputs.string());
  }
  results::Run started = run;
  for (const size_t pass : own_passes()) {
    started.shortfalls.push_back({pass, true, "aqlprof was killed, or is still running"});
  }
  try {
    results::save_run(records(), started, only_pass);
  } catch (const std::exception&) {
    remove_all(folder_);
    throw;
  }
}

Staging::~Staging() {
  std::error_code ignored;
  if (!kept_) remove_all(folder_, ignored);
}

std::vector<size_t> Staging::own_passes() const {
  std::vector<size_t> passes(only_pass_ ? 1 : passes_);
  std::iota(passes.begin(), passes.end(), only_pass_.value_or(1));
  return passes;
}

bool Staging::settle(const std::vector<results::Shortfall>& shortfalls, bool has_dispatches) {
  lock_.take_turn();
  results::Run run = results::load_run(records());
  run.shortfalls = shortfalls;
  results::write_run(records(), run);
  Sources sources;
  for (const size_t pass : own_passes()) sources[pass] = records();

  // A job of one pass adds to results of the same plan. Other results it replaces only with all its fellows.
  const std::optional<results::Run> earlier = earlier_run(home_);
  const bool adds = only_pass_ && earlier && same_plan(*earlier, run);
  const bool succeeded = has_dispatches && !failed_in(run);
  if (only_pass_ && !adds && succeeded) add_waiting_passes(run, sources);
  const bool whole = succeeded && (adds || sources.size() == passes_);

  bool outweighed = false;
  for (size_t pass = 1; earlier && !whole && pass <= earlier->passes && !outweighed; ++pass) {
    if (adds && pass != only_pass_) continue;
    const records::Tally tally = records::tally_records(results::pass_folder(home_, pass));
    outweighed = tally.dispatches + tally.traced > 0;
  }
  // A program that always fails would else show its first run for ever.
  if (outweighed && has_dispatches && (adds || !only_pass_)) outweighed = !failed_in(*earlier, only_pass_);

  if (!outweighed) {
    publish(std::move(run), sources, earlier);
    remove_unfinished(whole && !only_pass_);
    return true;
  }
  const std::string stay = fmt::format("the earlier results of {} stay", terminal_text(home_.string()));
  if (!has_dispatches) {
    notice(stay + ", as this run has profiled nothing");
    kept_ = false;
    return false;
  }
  notice(fmt::format(
      "{} {}; this run's are in {}", stay,
      succeeded ? fmt::format("until all {} passes of this command and these counters have run", passes_)
                : "until a run succeeds",
      terminal_text(folder_.string())));
  remove_unfinished(false);
  return true;
}

void Staging::add_waiting_passes(results::Run& run, Sources& sources) const {
  for (const fs::path& waiting : results::unfinished_records(home_)) {
    results::Run other;
    try {
      other = results::load_run(waiting);
    } catch (const std::runtime_error&) {
      continue;
    }
    for (size_t pass = 1; pass <= passes_ && same_plan(other, run); ++pass) {
      if (failed_in(other, pass) || results::own_record_files(waiting, pass).empty()) continue;
      if (!sources.emplace(pass, waiting).second) continue;
      std::ranges::copy_if(other.shortfalls, std::back_inserter(run.shortfalls),
                           [&](const results::Shortfall& shortfall) { return shortfall.pass == pass; });
    }
  }
}

void Staging::publish(results::Run run, const Sources& sources, const std::optional<results::Run>& earlier) {
  if (earlier) {
    const bool adds = only_pass_ && same_plan(*earlier, run);
    for (size_t pass = 1; pass <= earlier->passes; ++pass) {
      if (!adds || pass == only_pass_) results::remove_pass(home_, pass);
    }
    std::ranges::copy_if(
        earlier->shortfalls, std::back_inserter(run.shortfalls),
        [&](const results::Shortfall& shortfall) { return adds && shortfall.pass != only_pass_; });
    run.outputs = earlier->outputs;
  }
  results::write_run(home_, run);
  for (const auto& [pass, source] : sources) {
    const fs::path target = results::pass_folder(home_, pass);
    create_directory(target);
    for (const fs::path& file : results::own_trace_files(source, pass)) move_file(file, home_.parent_path());
    for (const fs::path& file : results::own_record_files(source, pass)) move_file(file, target);
  }
  for (const auto& [pass, source] : sources) {
    std::error_code ignored;  // a process that the program left may still be writing there
    remove_all(source.parent_path(), ignored);
  }
  prefix_ = destination_;
}

// Our lock shows that none of these is in use.
void Staging::remove_unfinished(bool all) const {
  for (const fs::path& other : results::unfinished_records(home_)) {
    const fs::path folder = other.parent_path();
    std::error_code ignored;
    if (folder != folder_ && (all || folder.filename().string().starts_with(kind_)))
      remove_all(folder, ignored);
  }
}

void Staging::note_outputs(const std::vector<fs::path>& files) const {
  results::Run run = results::load_run(records());
  auto stale = std::exchange(run.outputs, {});
  for (const fs::path& file : files) {
    const std::string name = valid_utf8(file.lexically_relative(prefix_.parent_path()).string());
    run.outputs[name] = stamp_of(file);
    stale.erase(name);
  }
  for (const auto& [name, stamp] : stale) {
    const fs::path file = prefix_.parent_path() / name;
    const bool has_our_name = file.filename().string().starts_with(prefix_.filename().string());
    if (!has_our_name || stamp.empty() || stamp_of(file) != stamp) continue;
    remove(file);
    notice(fmt::format("removed {}, which was of the earlier run", terminal_text(file.string())));
  }
  results::write_run(records(), run);
}

}  // namespace aqlprof::run
