#include "profiler/cli/code_following.h"

#include <algorithm>
#include <charconv>

#include "base/readable.h"
#include "base/text_table.h"
#include "profiler/writers/instruction_writers.h"

namespace aqlprof::cli {
namespace {

std::vector<decode::CodeFile> code_files(const std::vector<std::string>& names) {
  std::vector<decode::CodeFile> files;
  std::set<std::filesystem::path> seen;
  for (const std::string& name : names) {
    if (seen.insert(std::filesystem::absolute(name).lexically_normal()).second) {
      files.push_back(decode::CodeFile::named(name));
    }
  }
  return files;
}

}  // namespace

CodeFollowing::CodeFollowing(const CodeOptions& options)
    : options_(options.follow), program_(code_files(options.code)) {
  for (decode::Module& module : program_.modules()) module.object();
  if (options.stats) stats_file_.emplace(*options.stats);
  if (options.issues) watchers_.push_back(writers::issues_csv(issues_file_.emplace(*options.issues)));
  if (options.viewer) watchers_.push_back(writers::viewer_folder(*options.viewer, {}));
}

// The number in a name such as out_1_shader_engine_3_1.att, or else the next that is free.
uint32_t CodeFollowing::engine_of(const std::string& file) {
  constexpr std::string_view kMark = "shader_engine_";
  uint32_t engine = 0;
  if (const size_t mark = file.rfind(kMark); mark != std::string::npos) {
    std::from_chars(file.data() + mark + kMark.size(), file.data() + file.size(), engine);
  }
  while (!engines_.insert(engine).second) ++engine;
  return engine;
}

decode::Summary CodeFollowing::follow(const std::string& file, decode::Listener& listener,
                                      Progress& progress) {
  const uint32_t engine = engine_of(file);
  std::vector<decode::PathListener*> listeners = {&stats_};
  for (const auto& watcher : watchers_) {
    watcher->begin(engine);
    listeners.push_back(watcher.get());
  }
  const auto end = [&](const decode::Summary& summary) {
    for (const auto& watcher : watchers_) watcher->end(summary);
    return summary;
  };
  decode::Summary summary;
  try {
    decode::PathDecoder paths(program_, listener, listeners, options_);
    summary = decode::decode_file(file, paths.decoder(), &progress);
  } catch (const std::runtime_error&) {
    end({});
    throw;
  }
  return end(summary);
}

bool CodeFollowing::finish(TextOutput* terminal) {
  const std::vector<decode::FunctionStats> functions = stats_.functions(program_);
  for (const auto& watcher : watchers_) watcher->finish(functions);
  if (issues_file_) issues_file_->commit();
  if (stats_file_) {
    writers::write_instruction_stats(*stats_file_, functions);
    stats_file_->commit();
  }

  const std::vector<std::string> losses = stats_.losses();
  std::ranges::for_each(losses, notice);
  if (stats_.waves() == 0)
    notice("the traces hold no instructions: no wave ran where they were traced in detail");
  const std::string tables =
      writers::hot_code_tables(functions, stats_.waves(), "cycles", terminal_width(stdout));
  if (terminal != nullptr && !tables.empty()) terminal->write('\n' + tables);
  return losses.empty();
}

}  // namespace aqlprof::cli
