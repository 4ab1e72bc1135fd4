#include <algorithm>
#include <memory>

#include "base/readable.h"
#include "profiler/cli/commands.h"
#include "profiler/results/run.h"
#include "profiler/writers/output.h"

namespace aqlprof::cli {
namespace {

struct ReportOptions {
  std::vector<std::string> folders;
  std::string page;
  std::vector<std::string> formats;
  bool summary = false;
};

void write_report(const ReportOptions& options) {
  std::vector<std::string> left_out;
  const auto records = results::find_records({options.folders.begin(), options.folders.end()}, left_out);
  std::filesystem::path page = options.page.empty() ? options.folders.front() : options.page;
  if (std::filesystem::is_directory(page) || !page.has_filename()) page /= "report.html";
  const auto wants = [&](const char* format) { return std::ranges::count(options.formats, format) > 0; };
  const writers::Outputs outputs{
      .prefix = std::filesystem::path(page).replace_extension(),
      .csv = wants("csv"),
      .kernel_trace = true,
      .stats = true,
      .json = wants("json"),
      .timeline = wants("pftrace") || wants("timeline"),
      .summary = options.summary,
      .tool_notices = true,
      .page = page,
      .notices = left_out,
  };
  const writers::Totals totals = writers::write_outputs(records, outputs, stdout);
  if (totals.dispatches == 0) notice("these results hold no dispatches");
  if (totals.incomplete) throw CLI::RuntimeError(1);
}

}  // namespace

void add_report_command(CLI::App& app) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App* command =
      app.add_subcommand("report", "Merge the results of runs, ranks and passes into one HTML page");
  command->add_option("DIR", options->folders, "Output folders of `aqlprof run`, searched to any depth")
      ->required();
  command->add_option("-o,--output", options->page, "The page; by default report.html in the first DIR")
      ->type_name("FILE");
  command
      ->add_option("-f,--output-format", options->formats,
                   "Also write the merged results beside the page, in these comma-separated formats")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(CLI::IsMember({"csv", "json", "timeline", "pftrace"}, CLI::ignore_case));
  command->add_flag("-S,--summary", options->summary, "Also print statistics of each kernel's time");
  command->callback([options] { write_report(*options); });
}

}  // namespace aqlprof::cli
