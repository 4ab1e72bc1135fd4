#include <algorithm>
#include <array>
#include <memory>

#include "base/readable.h"
#include "base/words.h"
#include "profiler/cli/commands.h"
#include "profiler/results/run.h"
#include "profiler/writers/output.h"
#include "profiler/writers/writers.h"

namespace aqlprof::cli {
namespace {

struct ReportOptions {
  std::vector<std::string> folders;
  std::string page;
  std::vector<std::string> formats;
  bool summary = false;
  bool rows = false;
};

void print_rows(const ReportOptions& options) {
  std::vector<std::string> notices;
  const auto records = results::find_records({options.folders.begin(), options.folders.end()}, notices);
  StreamOutput out(stdout);
  const auto rows = writers::rows(out);
  const results::Results results = results::merge(records, std::array{rows.get()}, notices);
  out.flush();
  for (const std::string& text : results.all_notices()) notice(text);
  if (results.dispatches == 0) notice("these results hold no dispatches");
  if (results.incomplete) throw CLI::RuntimeError(1);
}

void write_report(const ReportOptions& options) {
  writers::Outputs outputs{
      .kernel_trace = true, .stats = true, .summary = options.summary, .tool_notices = true};
  const auto add_formats = [&](const std::string& list) {
    for (const std::string& name : split_words(list)) {
      const std::string remark = writers::add_format(name, outputs);
      if (!remark.empty()) outputs.notices.push_back(remark);
    }
  };
  std::ranges::for_each(options.formats, add_formats);
  // `run` takes `-f csv json`, and here the second would pass for a folder.
  std::vector<std::filesystem::path> folders;
  for (const std::string& word : options.folders) {
    if (!options.formats.empty() && writers::is_format(word) && !std::filesystem::exists(word)) {
      add_formats(word);
    } else {
      folders.emplace_back(word);
    }
  }
  if (folders.empty()) throw CLI::RequiredError("DIR");

  const auto records = results::find_records(folders, outputs.notices);
  outputs.page = options.page;
  if (options.page.empty()) outputs.page = is_directory(folders[0]) ? folders[0] : folders[0].parent_path();
  if (is_directory(outputs.page) || !outputs.page.has_filename()) outputs.page /= "report.html";
  outputs.prefix = std::filesystem::path(outputs.page).replace_extension();
  const writers::Totals totals = writers::write_outputs(records, outputs, stdout);
  if (totals.dispatches == 0) notice("these results hold no dispatches");
  if (totals.incomplete) throw CLI::RuntimeError(1);
}

}  // namespace

void add_report_command(CLI::App& app) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App* command =
      app.add_subcommand("report", "Merge the results of runs, ranks and passes into one HTML page");
  command
      ->add_option("DIR", options->folders,
                   "Output folders of `aqlprof run` or rocpd databases, searched to any depth")
      ->required();
  command->add_option("-o,--output", options->page, "The page; by default report.html in the first DIR")
      ->type_name("FILE");
  command
      ->add_option("-f,--output-format", options->formats,
                   "Also write the merged results beside the page, as " + std::string(writers::kFormatNames))
      ->allow_extra_args(false)
      ->type_name("FORMAT,...");
  command->add_flag("-S,--summary", options->summary, "Also print statistics of each kernel's time");
  command->add_flag("--rows", options->rows, "Write no file, but print each dispatch as a line of JSON")
      ->excludes("--output", "--output-format", "--summary");
  command->callback([options] { options->rows ? print_rows(*options) : write_report(*options); });
}

}  // namespace aqlprof::cli
