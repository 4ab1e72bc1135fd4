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
  FileSet(const std::vector<std::filesystem::path>& records, const Outputs& outputs,
          const results::Statistics& statistics) {
    const auto path = [&](std::string_view ending) { return file_named(outputs.prefix, ending); };
    if (outputs.csv) {
      add_dispatch_files(outputs.prefix, std::nullopt, outputs.kernel_trace);
      add(spm_collection_csv, path("spm_counter_collection_trace.csv"));
      add_family_files(outputs, statistics);
      for (const JobFolder& folder : outputs.job_folders) {
        add_dispatch_files(folder.prefix, folder.counters, outputs.kernel_trace);
      }
    }
    if (!outputs.summary_form.file.empty())
      add(summary_text, path(outputs.summary_form.file + ".txt"), statistics, outputs);
    if (outputs.json) add(results_json, path("results.json"));
    if (outputs.rocpd) add(rocpd, path("results.db"));
    if (outputs.timeline) add(timeline_json, path("timeline.json"));
    if (outputs.pftrace) add(pftrace, path("results.pftrace"));
    if (outputs.html || !outputs.page.empty()) {
      add(html_page, outputs.page.empty() ? path("report.html") : outputs.page, statistics, records);
    }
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
  static std::filesystem::path file_named(std::filesystem::path prefix, std::string_view ending) {
    return prefix += fmt::format("_{}", ending);
  }

  void add_dispatch_files(const std::filesystem::path& prefix,
                          const std::optional<std::vector<std::string>>& counters, bool kernel_trace) {
    add(counter_collection_csv, file_named(prefix, "counter_collection.csv"), counters);
    if (kernel_trace) add(kernel_trace_csv, file_named(prefix, "kernel_trace.csv"));
    add(agent_info_csv, file_named(prefix, "agent_info.csv"));
  }

  void add_family_files(const Outputs& outputs, const results::Statistics& statistics) {
    for (size_t i = 0; i < results::kFamilies.size(); ++i) {
      const auto family = static_cast<results::Family>(i);
      const std::string name(names_of(family).file);
      if (family != results::Family::kKernel)
        add(span_trace_csv, file_named(outputs.prefix, name + "_trace.csv"), family);
      if (outputs.stats) add(stats_csv, file_named(outputs.prefix, name + "_stats.csv"), statistics, family);
    }
    if (outputs.stats)
      add(stats_csv, file_named(outputs.prefix, "domain_stats.csv"), statistics, std::nullopt);
  }

  void add(auto make_writer, const std::filesystem::path& path, const auto&... more) {
    using enum OutputFile::Need;
    OutputFile& file = files_.emplace_back(path, path.extension() == ".csv" ? kIfNotEmpty : kAlways);
    writers_.push_back(make_writer(file, more...));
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
  FileSet files(records, outputs, statistics);
  std::vector<results::Sink*> sinks = {&statistics};
  for (const auto& writer : files.writers()) sinks.push_back(writer.get());
  const results::Results results = results::merge(records, sinks, outputs.notices);

  Totals totals{results.dispatches, results.spans,      results.counted,
                results.unmatched,  results.incomplete, files.finish(results)};

  // One write, so that the tables of several ranks do not mix.
  std::string text = notice_lines(outputs.tool_notices ? results.all_notices() : results.notices);
  const size_t width = terminal_width(terminal);
  if (outputs.summary_form.to_standard_output) {
    write_to_stream(stdout, summary_tables(results, statistics, outputs, terminal_width(stdout)));
  } else if (outputs.summary_form.file.empty()) {
    text += summary_tables(results, statistics, outputs, width);
  }
  if (results.spans > 0) text += domain_table(results, statistics, outputs.summary_form.unit, width);
  if (results.dispatches > 0) text += '\n' + kernel_table(results, statistics, width);
  if (results.dispatches + results.spans > 0) text += '\n';
  for (const auto& file : totals.files) text += fmt::format("Wrote {}\n", terminal_text(file.string()));
  write_to_stream(terminal, text);
  return totals;
}

}  // namespace aqlprof::writers
