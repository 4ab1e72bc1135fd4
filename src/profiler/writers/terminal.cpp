#include "profiler/writers/terminal.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/readable.h"
#include "base/text_table.h"

namespace aqlprof::writers {
namespace {

constexpr size_t kKernelsShown = 50;

template <typename Lines>
TextColumn name_column(const Lines& lines, const results::Results& results, size_t width) {
  std::vector<std::string> names;
  names.reserve(lines.size());
  for (const auto& line : lines) names.push_back(results.names[line.name_index]);
  TextColumn column{distinct_short_names(names, std::max<size_t>(width * 2 / 5, 24)), true};
  column.cells.insert(column.cells.begin(), "Kernel");
  return column;
}

// One kernel on all GPUs of a kind.
struct KernelLine {
  size_t name_index = 0;
  std::string target;
  results::KernelTotal total;
  std::map<std::string, results::ValueTotal> values;  // by the column's heading
};

std::string heading_of(const metrics::Quantity& quantity) {
  const bool has_unit = !quantity.formula.empty() && !quantity.unit.empty();
  return terminal_text(has_unit ? fmt::format("{} ({})", quantity.name, quantity.unit) : quantity.name);
}

std::vector<KernelLine> kernel_lines(const results::Results& results, const results::Statistics& statistics) {
  std::map<std::pair<size_t, std::string>, KernelLine> merged;
  for (const auto& [key, total] : statistics.totals()) {
    const results::Device& device = results.devices[key.device];
    KernelLine& line = merged[{key.name_index, device.agent->name}];
    line.name_index = key.name_index;
    line.target = device.agent->name;
    line.total.timing.add(total.timing);
    if (total.occupancy) line.total.add_occupancy(*total.occupancy);
    for (size_t column = 0; column < total.values.size(); ++column) {
      if (total.values[column].collected == 0) continue;
      results::ValueTotal& value = line.values[heading_of(device.columns[column].quantity)];
      value.defined += total.values[column].defined;
      value.sum += total.values[column].sum;
    }
  }
  std::vector<KernelLine> lines;
  lines.reserve(merged.size());
  for (auto& [key, line] : merged) lines.push_back(std::move(line));
  std::ranges::stable_sort(lines, std::greater(),
                           [](const KernelLine& line) { return line.total.timing.total; });
  return lines;
}

// In the order of the request.
std::vector<std::string> value_headings(const results::Results& results) {
  std::vector<std::string> headings;
  for (const results::Device& device : results.devices) {
    for (const results::Column& column : device.columns) {
      if (!column.requested || column.places.empty()) continue;
      const std::string heading = heading_of(column.quantity);
      if (std::ranges::find(headings, heading) == headings.end()) headings.push_back(heading);
    }
  }
  return headings;
}

std::string occupancy_cell(const KernelLine& line) {
  if (!line.total.occupancy) return "-";
  const std::string lowest = fmt::format("{:.3g}", 100 * line.total.occupancy->lowest.share);
  const std::string highest = fmt::format("{:.3g}", 100 * line.total.occupancy->highest);
  return (lowest == highest ? lowest : lowest + "-" + highest) + "%";
}

std::string value_cell(const KernelLine& line, const std::string& heading) {
  const auto found = line.values.find(heading);
  if (found == line.values.end()) return "-";
  const results::ValueTotal& value = found->second;
  return value.defined == 0 ? "undefined" : readable_number(value.sum / static_cast<double>(value.defined));
}

}  // namespace

std::string kernel_table(const results::Results& results, const results::Statistics& statistics,
                         size_t width) {
  std::vector<KernelLine> lines = kernel_lines(results, statistics);
  const size_t hidden = lines.size() - std::min(lines.size(), kKernelsShown);
  // With a filter, the kernels that it chose matter most.
  if (hidden > 0) {
    std::stable_partition(lines.begin(), lines.end(), [](const auto& line) { return !line.values.empty(); });
  }
  lines.resize(lines.size() - hidden);

  std::vector<TextColumn> columns;
  const auto add = [&](const std::string& heading, auto cell, bool left = false) {
    columns.push_back(text_column(heading, lines, cell, left));
  };
  const auto target = [](const KernelLine& line) { return terminal_text(line.target); };
  const auto limiter = [](const KernelLine& line) {
    return std::string(line.total.occupancy ? line.total.occupancy->lowest.limiter : "-");
  };
  columns.push_back(name_column(lines, results, width));
  if (std::ranges::any_of(lines, [&](const auto& line) { return line.target != lines[0].target; })) {
    add("GPU", target, true);
  }
  const size_t leading = columns.size();
  add("Calls", [](const KernelLine& line) { return std::to_string(line.total.timing.calls); });
  add("Total",
      [](const KernelLine& line) { return readable_time(static_cast<double>(line.total.timing.total)); });
  add("Mean", [](const KernelLine& line) { return readable_time(line.total.timing.mean()); });
  add("Occupancy", occupancy_cell);
  add("Limited by", limiter, true);
  const std::vector<std::string> headings = value_headings(results);
  for (const std::string& heading : headings) {
    add(heading, [&](const KernelLine& line) { return value_cell(line, heading); });
  }

  std::string text = fmt::format("{}{}; occupancy is theoretical{}\n\n",
                                 counted(results.dispatches, "dispatch", "dispatches"),
                                 results.simulated() ? " on a simulated GPU" : "",
                                 headings.empty() ? "" : ", counters are means per dispatch");
  text += text_table(columns, leading, width);
  if (hidden > 0) text += fmt::format("... and {}\n", counted(hidden, "more kernel", "more kernels"));
  return text;
}

std::string summary_table(const results::Results& results, const results::Statistics& statistics,
                          size_t width) {
  using Line = results::Statistics::NamedTiming;
  const std::vector<Line> lines = statistics.by_time();
  const auto figure = [&](const std::string& heading, int decimals, auto value) {
    return text_column(heading, lines, [&](const Line& line) {
      return fmt::format("{:.{}f}", static_cast<double>(value(line)), decimals);
    });
  };
  const std::vector<TextColumn> columns = {
      name_column(lines, results, width),
      figure("Calls", 0, [](const Line& line) { return line.timing.calls; }),
      figure("Total (ns)", 0, [](const Line& line) { return line.timing.total; }),
      figure("Mean (ns)", 1, [](const Line& line) { return line.timing.mean(); }),
      figure("Share (%)", 2, [](const Line& line) { return line.percentage; }),
      figure("Min (ns)", 0, [](const Line& line) { return line.timing.shortest; }),
      figure("Max (ns)", 0, [](const Line& line) { return line.timing.longest; }),
      figure("Std dev (ns)", 1, [](const Line& line) { return line.timing.deviation(); }),
  };
  return fmt::format("Summary of kernel dispatches{}\n\n{}", results.simulated() ? " (simulated)" : "",
                     text_table(columns, 1, width));
}

}  // namespace aqlprof::writers
