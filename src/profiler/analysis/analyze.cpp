#include "profiler/analysis/analyze.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "base/readable.h"
#include "base/words.h"
#include "profiler/analysis/findings.h"
#include "profiler/analysis/launch_values.h"
#include "profiler/analysis/products.h"
#include "profiler/analysis/wall_time.h"

namespace aqlprof::analysis {
namespace {

using metrics::is_undefined;
using metrics::kUndefined;

std::string run_command(const Workload& workload, const std::string& target, const std::string& options,
                        const std::string& folder) {
  std::string machine;
  if (workload.origin != Origin::kMeasured) machine = fmt::format(" --sim {} --execute", target);
  return fmt::format("aqlprof run{} {} -d {} -- {}", machine, options, folder,
                     workload.command.empty() ? "PROGRAM" : workload.command);
}

Constants constants_for(const MeasuredGpu& gpu, const Rules& rules, Constants peaks) {
  peaks.merge(ratings_of(gpu, rules.products));
  return peaks;
}

// Analyses the kernels of one GPU.
class Analyst {
 public:
  Analyst(const Workload& workload, const MeasuredGpu& gpu, const Rules& rules, const Constants& peaks)
      : workload_(workload),
        gpu_(gpu),
        rules_(rules),
        target_(hw::target(gpu.catalogue.gpu().topology().target)),
        program_(rules, gpu.catalogue, constants_for(gpu, rules, peaks)),
        measured_(program_.inputs().size(), kUndefined) {
    for (const Program::Input& input : program_.inputs()) {
      const auto slot = gpu.slots.find(input.key);
      slots_.push_back(slot != gpu.slots.end() ? slot->second : SIZE_MAX);
    }
  }

  GpuSummary summary() {
    LaunchValues no_launch;
    no_launch.fill(kUndefined);
    program_.run(no_launch, measured_);
    GpuSummary result{name(), target_.name};
    for (const FigureRule& rule : rules_.figures) {
      if (rule.is_peak) add_if_known(result.peaks, rule.name);
    }
    for (const FindingRule& rule : rules_.findings) {
      if (!program_[rule.when].possible) result.uncheckable.push_back(rule.title);
    }
    return result;
  }

  KernelAnalysis analyse(const MeasuredKernel& kernel) {
    for (size_t i = 0; i < slots_.size(); ++i)
      measured_[i] = slots_[i] < kernel.values.size() ? kernel.values[slots_[i]].value() : kUndefined;
    const MeanLaunch launch = mean_launch(kernel.launches(), target_.shader);
    program_.run(launch.values, measured_);

    const double each = kernel.all.duration.count > 0 ? kernel.all.duration.value() : value("time");
    KernelAnalysis result{.name = kernel.name,
                          .gpu = name(),
                          .dispatches = kernel.dispatches,
                          .time = each * static_cast<double>(kernel.dispatches),
                          .bytes_read = value("bytes_read"),
                          .bytes_written = value("bytes_written"),
                          .occupancy_limiter = std::string(launch.limiter)};
    lacking_.clear();
    find_bound(result);
    add_findings(result);
    const bool lacks_verdicts = !lacking_.empty();
    add_levels(result);
    add_roofline(result);
    add_panels(result);
    for (const uint32_t input : lacking_) result.missing.push_back(program_.inputs()[input].name);
    if (!lacking_.empty()) result.command = command(lacks_verdicts ? "overview" : "full");
    return result;
  }

 private:
  std::string name() const {
    const std::string& product = gpu_.description.product;
    const bool names_target = product.find(target_.name) != std::string::npos;
    const std::string chip = names_target      ? product
                             : product.empty() ? target_.name
                                               : fmt::format("{} ({})", product, target_.name);
    return gpu_.run_name.empty() ? chip : gpu_.run_name + ": " + chip;
  }

  std::string command(const std::string& set) const {
    return run_command(workload_, target_.name, "--set " + set, set);
  }

  // Notes the counters for want of which there is no value.
  template <class Source>
  double value(const Source& source) {
    const Program::Node& node = program_[source];
    const double result = program_.value(node);
    for (const uint32_t input : node.needs) {
      if (is_undefined(result) && is_undefined(measured_[input])) lacking_.insert(input);
    }
    return result;
  }

  bool lacks_counters(const Expression& expression) const {
    const Program::Needs& needs = program_[expression].needs;
    return std::any_of(needs.begin(), needs.end(),
                       [&](uint32_t input) { return is_undefined(measured_[input]); });
  }

  void add_if_known(std::vector<Figure>& figures, const std::string& name) {
    const FigureRule& rule = program_.rule_of(lower_case(name));
    if (const double number = value(rule.name); !is_undefined(number))
      figures.push_back({rule.name, rule.title, rule.unit, number});
  }

  void find_bound(KernelAnalysis& result) {
    for (const BoundRule& rule : rules_.bounds) {
      if (!(std::abs(value(rule.when)) > 0)) continue;
      result.bound = rule.bound;
      result.evidence = text_of(program_, rule.because);
      return;
    }
    result.bound = "unknown";
    result.evidence = !lacking_.empty()             ? "The counters that would tell were not collected."
                      : is_undefined(value("time")) ? "Its time was not measured."
                                                    : "A peak of this GPU is not known; give it with --peak.";
  }

  void add_findings(KernelAnalysis& result) {
    for (const FindingRule& rule : rules_.findings) {
      const double holds = value(rule.when);
      if (is_undefined(holds) && lacks_counters(rule.when)) result.unchecked.push_back(rule.title);
      if (std::abs(holds) > 0) add_finding(result.findings, program_, rule, value(rule.cost));
    }
  }

  void add_levels(KernelAnalysis& result) {
    for (const LevelRule& rule : rules_.levels) {
      if (!program_[rule.bytes].possible) continue;
      const double bytes = value(rule.bytes);
      result.levels.push_back(
          {rule.name, rule.title, bytes, value(rule.hit_rate), bytes / value("time"), value(rule.peak)});
    }
  }

  void add_roofline(KernelAnalysis& result) {
    result.roofline = {"", kUndefined, kUndefined, kUndefined};
    for (const RooflineRule& rule : rules_.rooflines) {
      const double work = value(rule.work);
      if (!(work > 0)) continue;
      result.roofline = {rule.unit, work, work / value("time"), value(rule.peak)};
      for (const std::string& ceiling : rule.ceilings) add_if_known(result.roofline.ceilings, ceiling);
      return;
    }
  }

  void add_panels(KernelAnalysis& result) {
    for (const PanelRule& rule : rules_.panels) {
      Panel panel{rule.name, rule.title};
      for (const std::string& figure : rule.figures) add_if_known(panel.figures, figure);
      if (!panel.figures.empty()) result.panels.push_back(std::move(panel));
    }
  }

  const Workload& workload_;
  const MeasuredGpu& gpu_;
  const Rules& rules_;
  const hw::Target& target_;
  Program program_;
  std::vector<size_t> slots_;     // for each of the program's inputs, like the next
  std::vector<double> measured_;  // of the current kernel
  Program::Needs lacking_;
};

}  // namespace

Analysis analyze(const Workload& workload, const Rules& rules, const Constants& peaks) {
  constexpr const char* kOrigins[] = {"measured", "simulated", "pattern"};
  Analysis analysis{.origin = kOrigins[static_cast<size_t>(workload.origin)], .notices = workload.notices};
  if (workload.origin == Origin::kPattern) {
    analysis.notices.emplace_back(
        "without --execute, the simulator's counts and times are a test pattern, so only the launches are "
        "analysed");
  }
  std::deque<Analyst> analysts;
  for (const MeasuredGpu& gpu : workload.gpus)
    analysis.gpus.push_back(analysts.emplace_back(workload, gpu, rules, peaks).summary());

  Mean time;
  for (const MeasuredKernel& kernel : workload.kernels) {
    analysis.kernels.push_back(analysts[kernel.gpu].analyse(kernel));
    time.add(analysis.kernels.back().time);
  }
  for (KernelAnalysis& kernel : analysis.kernels) kernel.share = 100 * kernel.time / time.sum;
  std::stable_sort(
      analysis.kernels.begin(), analysis.kernels.end(),
      [](const KernelAnalysis& a, const KernelAnalysis& b) { return is_greater(a.time, b.time); });

  analysis.grouped_by = kGroupings.at(static_cast<size_t>(workload.grouping));
  analysis.wall_times = analyze_wall_time(workload, rules);
  // All processes of a run are traced alike, though some may have little to show for it.
  if (std::none_of(workload.timelines.begin(), workload.timelines.end(),
                   [](const MeasuredTimeline& timeline) { return timeline.is_fully_traced; })) {
    analysis.trace_command = run_command(workload, analysis.gpus.empty() ? "CHIP" : analysis.gpus[0].target,
                                         "--sys-trace", "trace");
  }
  return analysis;
}

std::string readable_figure(double value, const std::string& unit) {
  if (is_undefined(value)) return "an unknown amount";
  if (unit == "bytes") return readable_size(value);
  if (unit == "ns") return readable_time(value);
  const bool is_whole = std::abs(value) >= 100 || value == std::round(value);
  if (unit == "percent") return grouped_digits(value, is_whole || (value >= 10 && value < 99) ? 0 : 1) + "%";
  const std::string number = is_whole || std::abs(value) >= 1 ? grouped_digits(value, is_whole ? 0 : 1)
                                                              : fmt::format("{:.2g}", value);
  return unit.empty() ? number : number + " " + unit;
}

}  // namespace aqlprof::analysis
