#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <stdexcept>

#include "base/escape.h"
#include "base/readable.h"
#include "base/text_table.h"
#include "base/words.h"
#include "profiler/analysis/analyze.h"
#include "profiler/analysis/sources.h"
#include "profiler/analysis/writers.h"
#include "profiler/cli/commands.h"

namespace aqlprof::cli {
namespace {

struct AnalyzeOptions {
  std::string path;
  std::string gpu;
  std::string kernel;
  std::string group_by = "kernel";
  std::vector<std::string> rule_files;
  std::vector<std::string> peaks;
  size_t top = 10;
  bool brief = false;
  bool json = false;
};

analysis::Constants given_peaks(const std::vector<std::string>& settings, const analysis::Rules& rules) {
  constexpr std::string_view kPrefix = "peak_";
  std::vector<std::string> names;
  for (const analysis::FigureRule& rule : rules.figures) {
    if (rule.is_peak) names.push_back(rule.name);
  }
  analysis::Constants peaks;
  for (const std::string& setting : settings) {
    const auto [written, text] = metrics::split_name(setting);
    const std::string name = lower_case(written);
    const auto known = std::ranges::find_if(
        names, [&](auto& each) { return each == name || each == std::string(kPrefix) + name; });
    const std::string_view digits = trimmed(text);
    double value = 0;
    const bool is_number = std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr ==
                           digits.data() + digits.size();
    if (known == names.end() || !is_number || !(value > 0) || !std::isfinite(value)) {
      throw CLI::ValidationError(
          fmt::format("--peak {}: write NAME=NUMBER, as in memory=1400. The peaks are {}", in_quotes(setting),
                      fmt::join(names, ", ")));
    }
    peaks[*known] = value;
  }
  return peaks;
}

analysis::Workload grouped_workload(const AnalyzeOptions& options) {
  const auto& names = analysis::kGroupings;
  const auto grouping = static_cast<analysis::Grouping>(
      std::find(names.begin(), names.end(), options.group_by) - names.begin());
  analysis::Workload workload = analysis::read_workload(options.path, options.gpu, grouping);
  const auto has_ranges = [](const analysis::MeasuredTimeline& timeline) { return !timeline.ranges.empty(); };
  if (grouping != analysis::Grouping::kKernel &&
      std::none_of(workload.timelines.begin(), workload.timelines.end(), has_ranges)) {
    for (const std::string& text : workload.notices) notice(text);
    throw std::runtime_error(shown_path(options.path) +
                             " ties no dispatch to a ROCTx range. That takes a program that calls "
                             "roctxRangePush, and a run with --marker-trace");
  }
  return workload;
}

void show_analysis(const AnalyzeOptions& options, bool top_is_given) {
  const analysis::Rules rules = analysis::read_rules(options.rule_files);
  const analysis::Constants peaks = given_peaks(options.peaks, rules);
  analysis::Analysis result = analysis::analyze(grouped_workload(options), rules, peaks);
  for (const std::string& text : result.notices) notice(text);
  if (result.kernels.empty()) {
    const std::string lack = shown_path(options.path) + " holds no dispatches";
    if (std::isnan(result.wall_times.front().time)) throw std::runtime_error(lack);
    notice(lack);
  }
  std::erase_if(result.kernels,
                [&](const auto& kernel) { return kernel.name.find(options.kernel) == std::string::npos; });
  if (result.kernels.empty() && !options.kernel.empty())
    throw std::runtime_error("no kernel's name has " + in_quotes(options.kernel) + " in it");

  const size_t shown =
      options.top == 0 ? result.kernels.size() : std::min(options.top, result.kernels.size());
  StreamOutput out(stdout);
  if (options.json) {
    if (top_is_given) result.kernels.resize(shown);
    JsonWriter json(out, JsonWriter::Spacing::kSpaced);
    analysis::write_json(json, result);
    out.write("\n");
  } else {
    analysis::write_text(out, result,
                         {std::clamp<size_t>(terminal_width(stdout), 60, 110), shown, options.brief,
                          options.top == 0 ? SIZE_MAX : options.top});
  }
  out.flush();
}

}  // namespace

void add_analyze_command(CLI::App& app) {
  const auto options = std::make_shared<AnalyzeOptions>();
  CLI::App* command =
      app.add_subcommand("analyze", "Say where the time went, what bounds each kernel, and what to try");
  command
      ->add_option("DIR", options->path,
                   "Results of `aqlprof run`, rocprofv3 or rocprof-compute; or one CSV file")
      ->required();
  command->add_option("-k,--kernel", options->kernel, "Only kernels with this text in their names")
      ->type_name("TEXT");
  command
      ->add_option("--group-by", options->group_by,
                   "Add up the dispatches of each kernel, of each ROCTx range, or of both [kernel]")
      ->type_name("kernel|range|both")
      ->transform(
          CLI::IsMember(std::vector<std::string>(analysis::kGroupings.begin(), analysis::kGroupings.end()),
                        CLI::ignore_case)
              .description(""));
  const CLI::Option* top =
      command
          ->add_option("--top", options->top,
                       "Only the N kernels that take longest; 0 for all [10, or all in JSON]")
          ->type_name("N")
          ->check(CLI::NonNegativeNumber.description(""));
  command->add_flag("--brief", options->brief,
                    "Only the wall time, what bounds each kernel, and the findings");
  command->add_flag("--json", options->json, "Write JSON");
  command
      ->add_option("--peak", options->peaks, "Replace a peak, as in memory=1400 (GB/s) or clock=1500 (MHz)")
      ->type_name("NAME=NUMBER")
      ->allow_extra_args(false);
  command->add_option("--rules", options->rule_files, "More figures, panels, peaks and findings")
      ->type_name("FILE")
      ->allow_extra_args(false);
  command->add_option("--gpu", options->gpu, "The target or product, for CSV files that do not say")
      ->type_name("TARGET");
  command->callback([options, top] { show_analysis(*options, top->count() > 0); });
}

}  // namespace aqlprof::cli
