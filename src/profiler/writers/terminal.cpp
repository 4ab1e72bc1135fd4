#include "profiler/writers/terminal.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/escape.h"
#include "base/readable.h"
#include "base/text_table.h"

namespace aqlprof::writers {
namespace {

constexpr size_t kKernelsShown = 50;

template <typename Lines>
TextColumn name_column(const std::string& heading, const Lines& lines, size_t width) {
  std::vector<std::string> names;
  names.reserve(lines.size());
  for (const auto& line : lines) names.emplace_back(line.name);
  TextColumn column{distinct_short_names(names, std::max<size_t>(width * 2 / 5, 24)), true};
  column.cells.insert(column.cells.begin(), heading);
  return column;
}

// The name, and the run where there are several.
template <typename Lines>
std::vector<TextColumn> leading_columns(const std::string& heading, const Lines& lines,
                                        const results::Results& results, size_t width) {
  std::vector<TextColumn> columns = {name_column(heading, lines, width)};
  if (results.jobs.size() < 2) return columns;
  const std::vector<std::string> jobs = distinct_short_names(results.jobs, 32);
  columns.push_back(text_column(
      "Run", lines, [&](const auto& line) { return jobs[line.job]; }, true));
  return columns;
}

// A requested counter or metric, on all GPUs that have it.
struct ValueColumn {
  const metrics::Quantity* quantity;
  results::Origin origin;

  // 0 unless it is a size, which each cell gives in a unit of its own.
  double bytes_each() const { return quantity->unit == "bytes" ? 1 : quantity->unit == "KiB" ? 1024 : 0; }

  std::string heading() const {
    const bool has_unit = !quantity->formula.empty() && !quantity->unit.empty() && bytes_each() == 0;
    return terminal_text(has_unit ? fmt::format("{} ({})", quantity->name, quantity->unit) : quantity->name);
  }
};

// In the order of the request.
std::vector<ValueColumn> value_columns(const results::Results& results) {
  std::vector<ValueColumn> columns;
  std::map<std::string_view, size_t> places;
  for (const results::Device& device : results.devices) {
    for (const results::Column& column : device.columns) {
      if (!column.requested || column.places.empty()) continue;
      const size_t place = places.try_emplace(column.quantity.name, columns.size()).first->second;
      if (place == columns.size()) columns.push_back({&column.quantity, column.origin});
      columns[place].origin = std::max(columns[place].origin, column.origin);
    }
  }
  return columns;
}

// One kernel on all GPUs of a kind, in one job.
struct KernelLine {
  std::string_view name;
  size_t job = 0;
  std::string_view target;
  results::KernelTotal total;
  std::map<std::string_view, results::ValueTotal> values;  // by name
};

std::vector<KernelLine> kernel_lines(const results::Results& results, const results::Statistics& statistics) {
  std::map<std::tuple<size_t, size_t, std::string_view>, KernelLine> merged;
  for (const auto& [key, total] : statistics.totals()) {
    const results::Device& device = results.devices[key.device];
    KernelLine& line = merged[{key.name_index, device.job, device.agent->name}];
    line.name = results.names[key.name_index];
    line.job = device.job;
    line.target = device.agent->name;
    line.total.timing.add(total.timing);
    if (total.occupancy) line.total.add_occupancy(*total.occupancy);
    for (size_t column = 0; column < total.values.size(); ++column) {
      if (total.values[column].collected == 0) continue;
      results::ValueTotal& value = line.values[device.columns[column].quantity.name];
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

std::string occupancy_cell(const KernelLine& line) {
  if (!line.total.occupancy) return "-";
  const std::string lowest = fmt::format("{:.3g}", 100 * line.total.occupancy->lowest.share);
  const std::string highest = fmt::format("{:.3g}", 100 * line.total.occupancy->highest);
  return (lowest == highest ? lowest : lowest + "-" + highest) + "%";
}

std::string value_cell(const KernelLine& line, const ValueColumn& column) {
  const auto found = line.values.find(column.quantity->name);
  if (found == line.values.end()) return "-";
  if (found->second.defined == 0) return "undefined";
  const double mean = found->second.sum / static_cast<double>(found->second.defined);
  return column.bytes_each() == 0 ? readable_number(mean) : readable_size(mean * column.bytes_each());
}

std::string timing_table(const std::string& title, const std::string& heading,
                         const std::vector<results::Statistics::NamedTiming>& lines,
                         const results::Results& results, size_t width) {
  if (lines.empty()) return {};
  std::vector<TextColumn> columns = leading_columns(heading, lines, results, width);
  const size_t leading = columns.size();
  const auto add = [&](const std::string& name, int decimals, auto value) {
    columns.push_back(text_column(name, lines, [&](const auto& line) {
      return grouped_digits(static_cast<double>(value(line)), decimals);
    }));
  };
  add("Calls", 0, [](const auto& line) { return line.timing.calls; });
  add("Total (ns)", 0, [](const auto& line) { return line.timing.total; });
  add("Mean (ns)", 1, [](const auto& line) { return line.timing.mean(); });
  add("Share (%)", 2, [](const auto& line) { return line.percentage; });
  add("Min (ns)", 0, [](const auto& line) { return line.timing.shortest; });
  add("Max (ns)", 0, [](const auto& line) { return line.timing.longest; });
  add("Std dev (ns)", 1, [](const auto& line) { return line.timing.deviation(); });
  return fmt::format("\nSummary of {}{}\n\n{}", title, results.simulated() ? " (simulated)" : "",
                     text_table(columns, leading, width));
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

  std::vector<TextColumn> columns = leading_columns("Kernel", lines, results, width);
  const auto add = [&](const std::string& heading, auto cell, bool left = false) {
    columns.push_back(text_column(heading, lines, cell, left));
  };
  const auto target = [](const KernelLine& line) { return terminal_text(line.target); };
  const auto limiter = [](const KernelLine& line) {
    return std::string(line.total.occupancy ? line.total.occupancy->lowest.limiter : "-");
  };
  if (std::ranges::any_of(lines, [&](const auto& line) { return line.target != lines[0].target; })) {
    add("GPU", target, true);
  }
  const size_t leading = columns.size();
  add("Calls",
      [](const KernelLine& line) { return grouped_digits(static_cast<double>(line.total.timing.calls)); });
  add("Total",
      [](const KernelLine& line) { return readable_time(static_cast<double>(line.total.timing.total)); });
  add("Mean", [](const KernelLine& line) { return readable_time(line.total.timing.mean()); });
  add("Occupancy", occupancy_cell);
  add("Limited by", limiter, true);

  // Simulated values say under their headings where they come from.
  const std::vector<ValueColumn> values = value_columns(results);
  const bool says_origins = std::ranges::any_of(values, [](const ValueColumn& value) {
    return value.origin != results::Origin::kMeasured && value.origin != results::Origin::kSimulated;
  });
  for (TextColumn& column : columns) {
    if (says_origins) column.cells.insert(column.cells.begin() + 1, "");
  }
  for (const ValueColumn& value : values) {
    add(value.heading(), [&](const KernelLine& line) { return value_cell(line, value); });
    std::vector<std::string>& cells = columns.back().cells;
    if (says_origins) cells.insert(cells.begin() + 1, fmt::format("({})", name_of(value.origin)));
  }

  std::string text = fmt::format(
      "{} dispatch{}{}; {}occupancy is theoretical{}\n\n",
      grouped_digits(static_cast<double>(results.dispatches)), results.dispatches == 1 ? "" : "es",
      results.simulated() ? " on a simulated GPU" : "", results.executed() ? "times are estimated, " : "",
      values.empty() ? "" : ", counters are means per dispatch");
  text += text_table(columns, leading, width);
  if (hidden > 0) text += fmt::format("... and {}\n", counted(hidden, "more kernel", "more kernels"));
  return text;
}

std::string summary_tables(const results::Results& results, const results::Statistics& statistics,
                           size_t width) {
  using enum results::Family;
  std::string text;
  for (const auto& [family, title, heading] : {std::tuple{kKernel, "kernel dispatches", "Kernel"},
                                               {kHip, "HIP calls", "Function"},
                                               {kHsa, "HSA calls", "Function"},
                                               {kMarker, "marks and ranges", "Name"},
                                               {kCopy, "copies", "Direction"},
                                               {kAllocation, "allocations", "Operation"}}) {
    text += timing_table(title, heading, statistics.by_name(results, family), results, width);
  }
  return text;
}

std::string domain_table(const results::Results& results, const results::Statistics& statistics,
                         size_t width) {
  return timing_table("what was traced", "Domain", statistics.by_family(results), results, width);
}

}  // namespace aqlprof::writers
