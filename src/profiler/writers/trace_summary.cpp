#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/escape.h"
#include "profiler/writers/trace_writer.h"

namespace aqlprof::writers {
namespace {

// 1234567 as 1,234,567.
std::string grouped(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

// "3 of_this, 1 of_that" without the underscores, leaving out what did not occur.
template <std::size_t kSize>
std::string tally(const std::array<std::uint64_t, kSize>& counts,
                  const std::array<std::string_view, kSize>& names) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < kSize; ++i) {
    if (counts[i] != 0) parts.push_back(fmt::format("{} {}", grouped(counts[i]), names[i]));
  }
  std::string text = parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
  std::ranges::replace(text, '_', ' ');
  return text;
}

class TraceSummary : public TraceWriter {
 public:
  explicit TraceSummary(TextOutput& out) : out_(out) {}

  void begin(const std::string& name) override { name_ = name; }

  void end(const decode::Summary& summary) override {
    out_.print("{}{}\n", separator_, shown_path(name_));
    separator_ = "\n";
    line("Trace", fmt::format("{}{}, {} bytes, {} cycles",
                              summary.generation ? name_of(*summary.generation) : "unknown GPU",
                              summary.engine ? fmt::format(", shader engine {}", *summary.engine) : "",
                              grouped(summary.bytes), grouped(summary.cycles)));
    print_waves(summary);
    print_instructions(summary);
    if (summary.counter_samples != 0) line("Counters", grouped(summary.counter_samples) + " samples");
    line("Markers", tally(summary.markers, decode::kMarkerKindNames));
    line("Notices", tally(summary.notices, decode::kNoticeKindNames));
    out_.flush();  // keeps it beside the notices on standard error
  }

 private:
  void line(std::string_view label, const std::string& text) { out_.print("  {:<14}{}\n", label, text); }

  void print_waves(const decode::Summary& summary) {
    std::string waves = grouped(summary.waves) + " finished";
    if (summary.waves_without_start != 0)
      waves += ", " + grouped(summary.waves_without_start) + " with no start";
    if (summary.waves_without_end != 0) waves += ", " + grouped(summary.waves_without_end) + " with no end";
    line("Waves", waves);
    if (summary.waves == 0) return;

    line("Lifetime",
         fmt::format("{} cycles on average, from {} to {}", grouped(summary.wave_cycles / summary.waves),
                     grouped(summary.shortest_wave), grouped(summary.longest_wave)));
    const std::uint64_t span = std::max<std::uint64_t>(summary.last_end - summary.first_start, 1);
    line("Occupancy",
         fmt::format("{:.1f} waves on average and {} at most, from cycle {} to {}",
                     static_cast<double>(summary.wave_cycles) / static_cast<double>(span),
                     grouped(summary.peak_waves), grouped(summary.first_start), grouped(summary.last_end)));
  }

  void print_instructions(const decode::Summary& summary) {
    const auto& counts = summary.instructions;
    const std::uint64_t total = std::reduce(counts.begin(), counts.end());
    line("Instructions", total == 0 ? "none traced" : grouped(total) + " on the SIMDs traced in detail");
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] == 0) continue;
      out_.print("    {:<12}{:>{}}  {:5.1f}%\n", decode::kInstructionClassNames[i], grouped(counts[i]),
                 grouped(total).size(), 100.0 * static_cast<double>(counts[i]) / static_cast<double>(total));
    }
  }

  TextOutput& out_;
  std::string name_;
  const char* separator_ = "";
};

}  // namespace

std::unique_ptr<TraceWriter> trace_summary(TextOutput& out) { return std::make_unique<TraceSummary>(out); }

}  // namespace aqlprof::writers
