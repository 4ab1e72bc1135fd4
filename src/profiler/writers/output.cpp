#include "profiler/writers/output.h"

#include <fmt/core.h>

#include <deque>

#include "base/escape.h"
#include "base/ignored_signal.h"
#include "base/text_table.h"
#include "profiler/writers/terminal.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr size_t kNoticesShown = 20;

// The files that are asked for, each with its writer.
class FileSet {
 public:
  FileSet(const Outputs& outputs, const results::Statistics& statistics) {
    const auto path = [&](std::string_view ending) {
      return std::filesystem::path(outputs.prefix) += ending;
    };
    if (outputs.csv) {
      add(counter_collection_csv, path("_counter_collection.csv"));
      if (outputs.kernel_trace) add(kernel_trace_csv, path("_kernel_trace.csv"));
      if (outputs.stats) add(kernel_stats_csv, path("_kernel_stats.csv"), statistics);
      add(agent_info_csv, path("_agent_info.csv"));
    }
    if (outputs.json) add(results_json, path("_results.json"));
    if (outputs.timeline) add(timeline_json, path("_timeline.json"));
    if (!outputs.page.empty()) add(html_page, outputs.page, statistics);
  }

  const std::vector<std::unique_ptr<results::Sink>>& writers() const { return writers_; }

  std::vector<std::filesystem::path> finish(const results::Results& results) {
    std::vector<std::filesystem::path> paths;
    std::vector<OutputFile*> kept;
    std::vector<OutputFile*> empty;
    for (size_t i = 0; i < files_.size(); ++i) {
      const auto path = writers_[i]->finish(results);
      if (path) paths.push_back(*path);
      (path ? kept : empty).push_back(&files_[i]);
    }
    OutputFile::commit_together(kept);
    for (OutputFile* file : empty) file->withdraw();
    return paths;
  }

 private:
  void add(auto make_writer, const std::filesystem::path& path, const auto&... more) {
    writers_.push_back(make_writer(files_.emplace_back(path), more...));
  }

  std::deque<OutputFile> files_;
  std::vector<std::unique_ptr<results::Sink>> writers_;
};

std::string notice_lines(const std::vector<std::string>& notices) {
  std::string text;
  for (size_t i = 0; i < notices.size(); ++i) {
    // The last one may sum up the others.
    if (i < kNoticesShown || i + 1 == notices.size()) {
      text += fmt::format("aqlprof: {}\n", terminal_text(notices[i]));
    } else if (i == kNoticesShown) {
      text += fmt::format("aqlprof: ... {} more ...\n", notices.size() - kNoticesShown - 1);
    }
  }
  return text;
}

}  // namespace

Totals write_outputs(const std::vector<std::filesystem::path>& records, const Outputs& outputs,
                     std::FILE* terminal) {
  // A limit on the size of files should be an error with a message, as a full disk is.
  const IgnoredSignal file_size(SIGXFSZ);
  const IgnoredSignal closed_pipe(SIGPIPE);

  results::Statistics statistics;
  FileSet files(outputs, statistics);
  std::vector<results::Sink*> sinks = {&statistics};
  for (const auto& writer : files.writers()) sinks.push_back(writer.get());
  const results::Results results = results::merge(records, sinks, outputs.notices);

  Totals totals{results.dispatches, results.counted, results.unmatched, results.incomplete,
                files.finish(results)};

  // One write, so that the tables of several ranks do not mix.
  std::string text = notice_lines(outputs.tool_notices ? results.all_notices() : results.notices);
  if (results.dispatches > 0) {
    const size_t width = terminal_width(terminal);
    if (outputs.summary) text += '\n' + summary_table(results, statistics, width);
    text += '\n' + kernel_table(results, statistics, width) + '\n';
  }
  for (const auto& file : totals.files) text += fmt::format("Wrote {}\n", terminal_text(file.string()));
  write_to_stream(terminal, text);
  return totals;
}

}  // namespace aqlprof::writers
