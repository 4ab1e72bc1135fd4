#include "profiler/writers/output.h"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <csignal>

#include "base/escape.h"
#include "profiler/writers/terminal.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr size_t kNoticesShown = 20;

std::vector<std::unique_ptr<results::Sink>> make_writers(const Outputs& outputs,
                                                         const results::Statistics& statistics) {
  const auto path = [&](std::string_view ending) { return std::filesystem::path(outputs.prefix) += ending; };
  std::vector<std::unique_ptr<results::Sink>> writers;
  if (outputs.csv) {
    writers.push_back(counter_collection_csv(path("_counter_collection.csv")));
    if (outputs.kernel_trace) writers.push_back(kernel_trace_csv(path("_kernel_trace.csv")));
    if (outputs.stats) writers.push_back(kernel_stats_csv(path("_kernel_stats.csv"), statistics));
    writers.push_back(agent_info_csv(path("_agent_info.csv")));
  }
  if (outputs.json) writers.push_back(results_json(path("_results.json")));
  if (outputs.timeline) writers.push_back(timeline_json(path("_timeline.json")));
  if (!outputs.page.empty()) writers.push_back(html_page(outputs.page, statistics));
  return writers;
}

size_t terminal_width(std::FILE* terminal) {
  constexpr size_t kWidthInFiles = 160;
  winsize size{};
  return ioctl(fileno(terminal), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kWidthInFiles;
}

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
  std::signal(SIGXFSZ, SIG_IGN);

  results::Statistics statistics;
  const auto writers = make_writers(outputs, statistics);
  std::vector<results::Sink*> sinks = {&statistics};
  for (const auto& writer : writers) sinks.push_back(writer.get());
  const results::Results results = results::merge(records, sinks, outputs.notices);

  Totals totals{results.dispatches, results.counted, results.unmatched, results.incomplete};
  for (results::Sink* sink : sinks) {
    if (auto path = sink->finish(results)) totals.files.push_back(std::move(*path));
  }

  // One write, so that the tables of several ranks do not mix.
  std::string text = notice_lines(outputs.tool_notices ? results.all_notices() : results.notices);
  if (results.dispatches > 0) {
    const size_t width = terminal_width(terminal);
    if (outputs.summary) text += '\n' + summary_table(results, statistics, width);
    text += '\n' + kernel_table(results, statistics, width) + '\n';
  }
  for (const auto& file : totals.files) text += fmt::format("Wrote {}\n", terminal_text(file.string()));
  std::fwrite(text.data(), 1, text.size(), terminal);
  return totals;
}

}  // namespace aqlprof::writers
