#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "base/escape.h"
#include "base/readable.h"
#include "base/text_table.h"
#include "profiler/analysis/analyze.h"
#include "profiler/analysis/writers.h"

namespace aqlprof::analysis {
namespace {

constexpr size_t kIndent = 3;
constexpr size_t kLongestShown = 5;  // of a process's calls, and of its ranges

std::string cell(double value, const std::string& unit) {
  return std::isnan(value) ? "-" : readable_figure(value, unit);
}

class TextWriter {
 public:
  TextWriter(TextOutput& out, const TextOptions& options) : out_(out), options_(options) {}

  void write(const Analysis& analysis) {
    write_wall_times(analysis);
    for (const GpuSummary& gpu : analysis.gpus) write_gpu(gpu, analysis.origin);
    const size_t shown = std::min(options_.kernels, analysis.kernels.size());
    std::vector<std::string> names;
    for (size_t i = 0; i < shown; ++i) names.push_back(analysis.kernels[i].name);
    names = distinct_short_names(names, options_.width - 5);
    std::set<std::string> commands;
    for (size_t i = 0; i < shown; ++i) {
      const KernelAnalysis& kernel = analysis.kernels[i];
      out_.print("\n{}. {}\n", i + 1, names[i]);
      write_verdict(kernel, analysis.gpus.size() > 1);
      if (!options_.brief) write_figures(kernel);
      if (!kernel.command.empty() &&
          (!options_.brief || kernel.bound == "unknown" || !kernel.unchecked.empty()))
        commands.insert(kernel.command);
    }
    if (const size_t rest = analysis.kernels.size() - shown; rest > 0)
      out_.print("\n{} not shown; --top 0 shows all.\n",
                 analysis.grouped_by == "range" ? counted(rest, "shorter range is", "shorter ranges are")
                                                : counted(rest, "shorter kernel is", "shorter kernels are"));
    if (!commands.empty()) out_.write("\nSome counters were not collected. To get them:\n");
    for (const std::string& command : commands) out_.print("{:{}}{}\n", "", kIndent, terminal_text(command));
  }

 private:
  // Lines after the first hang below the end of the label.
  void paragraph(size_t indent, const std::string& label, const std::string& text) {
    std::string line = std::string(indent, ' ') + label;
    const size_t margin = line.size();
    std::istringstream words(terminal_text(text));
    for (std::string word; words >> word;) {
      if (line.size() > margin && text_width(line) + 1 + text_width(word) > options_.width) {
        out_.print("{}\n", line);
        line.assign(margin, ' ');
      }
      line += line.size() > margin ? " " + word : word;
    }
    out_.print("{}\n", line);
  }

  void write_finding(const Finding& finding, const char* whole, bool explains) {
    std::string title = finding.title;
    if (!std::isnan(finding.cost))
      title += fmt::format(" (costs up to {} of {})", readable_figure(finding.cost, "percent"), whole);
    out_.write("\n");
    paragraph(kIndent, "! ", title);
    paragraph(kIndent + 2, "Seen: ", finding.seen);
    if (!explains) return;
    paragraph(kIndent + 2, "Why:  ", finding.why);
    paragraph(kIndent + 2, "Try:  ", finding.advice);
  }

  void write_wall_times(const Analysis& analysis) {
    size_t count = 0;
    bool is_traced = false;
    for (const WallTime& wall : analysis.wall_times) {
      is_traced = is_traced || !std::isnan(wall.time);
      if (std::isnan(wall.time) && wall.findings.empty()) continue;
      if (count++ < options_.processes) write_process(wall);
    }
    if (count > options_.processes) {
      out_.print("{} not shown; --top 0 shows all.\n\n",
                 counted(count - options_.processes, "more process is", "more processes are"));
    }
    if (analysis.trace_command.empty()) return;
    out_.print("{}\n{:{}}{}\n\n",
               is_traced ? "The trace does not tell all. To get the rest:"
                         : "No trace of calls and copies was read. To see where the wall time went:",
               "", kIndent, terminal_text(analysis.trace_command));
  }

  void write_process(const WallTime& wall) {
    const bool is_traced = !std::isnan(wall.time);
    paragraph(0, "",
              fmt::format("Wall time{}{}: {}", wall.process.empty() ? "" : " of ", wall.process,
                          is_traced ? readable_time(wall.time) + ", from the first record to the last"
                                    : std::string("not traced")));
    for (const std::string& caveat : wall.caveats) {
      if (said_.insert(caveat).second) paragraph(kIndent, "", caveat);
    }
    if (is_traced) {
      for (const Figure& part : wall.parts) write_share(part.title, part.value, wall, "");
      write_longest("Calls that the host spent longest in", wall.calls, wall, "call", "calls");
      if (!options_.brief) {
        write_longest("Kernels' time by ROCTx range; --group-by range analyses each", wall.ranges, wall,
                      "dispatch", "dispatches");
      }
    }
    for (const Finding& finding : wall.findings)
      write_finding(finding, "the wall time", said_.insert(finding.name).second);
    if (!wall.unchecked.empty()) {
      out_.write("\n");
      paragraph(kIndent,
                "Not checked, for want of records: ", fmt::to_string(fmt::join(wall.unchecked, ", ")));
    }
    out_.write("\n");
  }

  void write_longest(const char* title, const std::vector<TimeSpent>& all, const WallTime& wall,
                     const char* one, const char* many) {
    if (all.empty()) return;
    out_.write("\n");
    paragraph(kIndent, "", title);
    for (size_t i = 0; i < std::min(all.size(), kLongestShown); ++i)
      write_share(all[i].name, all[i].time, wall, "  " + counted(all[i].count, one, many));
  }

  void write_share(const std::string& title, double time, const WallTime& wall, const std::string& note) {
    out_.print("{:{}}{:<32} {:>10} {:>6}{}\n", "", kIndent + 2, elided(terminal_text(title), 32),
               cell(time, "ns"), cell(100 * time / wall.time, "percent"), note);
  }

  void write_gpu(const GpuSummary& gpu, const std::string& origin) {
    std::string text = gpu.name + ".";
    if (origin == "simulated") text += " Times and traffic are the simulator's estimates.";
    if (origin == "pattern") text += " The simulator executed no kernel.";
    for (const Figure& peak : gpu.peaks) {
      if (peak.name == "peak_clock" || peak.name == "peak_memory")
        text += fmt::format(" {}: {}.", peak.title, readable_figure(peak.value, peak.unit));
    }
    if (!gpu.uncheckable.empty())
      text += fmt::format(" It has no counters to check for: {}.", fmt::join(gpu.uncheckable, ", "));
    paragraph(0, "", text);
  }

  void write_verdict(const KernelAnalysis& kernel, bool names_gpu) {
    std::string text = counted(kernel.dispatches, "dispatch", "dispatches");
    if (!std::isnan(kernel.time)) {
      text += fmt::format(" of {}, {} of the kernels' time",
                          readable_time(kernel.time / static_cast<double>(kernel.dispatches)),
                          readable_figure(kernel.share, "percent"));
    }
    paragraph(kIndent, "", names_gpu ? text + ", on " + kernel.gpu : text);
    const std::string bound = kernel.bound == "launch" ? "launch size" : kernel.bound;
    paragraph(
        kIndent, "",
        (bound == "unknown" ? "What bounds it is unknown. " : "Bound by " + bound + ". ") + kernel.evidence);
    for (const Finding& finding : kernel.findings) write_finding(finding, "its time", true);
    if (!kernel.unchecked.empty()) {
      if (!kernel.findings.empty()) out_.write("\n");
      paragraph(kIndent,
                "Not checked, for want of counters: ", fmt::to_string(fmt::join(kernel.unchecked, ", ")));
    } else if (kernel.findings.empty()) {
      paragraph(kIndent, "", "No findings.");
    }
  }

  void write_figures(const KernelAnalysis& kernel) {
    write_levels(kernel);
    for (const Panel& panel : kernel.panels) {
      out_.write("\n");
      paragraph(kIndent, "", panel.title);
      for (const Figure& figure : panel.figures) {
        const bool is_limited = figure.name == "occupancy_limit" && kernel.occupancy_limiter != "none";
        out_.print("{:{}}{:<46} {}{}\n", "", kIndent + 2, terminal_text(figure.title),
                   terminal_text(readable_figure(figure.value, figure.unit)),
                   is_limited ? ", limited by " + kernel.occupancy_limiter : "");
      }
    }
  }

  void write_levels(const KernelAnalysis& kernel) {
    const Roofline& roofline = kernel.roofline;
    const std::string rate_unit = "G" + roofline.unit + "/s";
    std::vector<Level> levels = kernel.levels;
    std::erase_if(levels,
                  [](const Level& level) { return std::isnan(level.bytes) && std::isnan(level.hit_rate); });
    if (levels.empty()) return;
    std::vector<TextColumn> columns = {
        text_column(
            std::string(kIndent, ' ') + "Level", levels,
            [](auto& level) { return std::string(kIndent + 2, ' ') + terminal_text(level.title); }, true),
        text_column("Traffic", levels, [](auto& level) { return cell(level.bytes, "bytes"); }),
        text_column("Hits", levels, [](auto& level) { return cell(level.hit_rate, "percent"); }),
        text_column("Rate", levels, [](auto& level) { return cell(level.rate, "GB/s"); }),
        text_column("Peak", levels, [](auto& level) { return cell(level.peak, "GB/s"); })};
    const auto intensity = [&](const Level& level) {
      return level.bytes > 0 ? roofline.work / level.bytes : NAN;
    };
    if (!roofline.unit.empty())
      columns.push_back(text_column(terminal_text(roofline.unit) + "/byte", levels,
                                    [&](auto& level) { return cell(intensity(level), ""); }));
    out_.print("\n{}", text_table(columns, 1, options_.width));
    if (!(roofline.rate > 0 && roofline.peak > 0)) return;

    double roof = roofline.peak;
    std::string setter = "the ALUs";
    for (const Level& level : levels) {
      if (!(intensity(level) * level.peak < roof)) continue;
      roof = intensity(level) * level.peak;
      setter = level.title + " bandwidth";
    }
    paragraph(
        kIndent, "Roofline: ",
        fmt::format("{}, under a roof of {} that is set by {}.", readable_figure(roofline.rate, rate_unit),
                    readable_figure(roof, rate_unit), setter));
  }

  TextOutput& out_;
  const TextOptions& options_;
  std::set<std::string> said_;  // caveats and findings, which are explained once for all processes
};

}  // namespace

void write_text(TextOutput& out, const Analysis& analysis, const TextOptions& options) {
  TextWriter(out, options).write(analysis);
}

}  // namespace aqlprof::analysis
