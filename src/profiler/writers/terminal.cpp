#include "profiler/writers/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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

struct TimingLine : results::Statistics::NamedTiming {
  std::string_view domain;  // empty unless the table has several
};

std::string timing_table(const std::string& title, const std::string& heading,
                         const std::vector<TimingLine>& lines, const results::Results& results, TimeUnit unit,
                         size_t width) {
  if (lines.empty()) return {};
  std::vector<TextColumn> columns = leading_columns(heading, lines, results, width);
  if (!lines[0].domain.empty()) {
    columns.push_back(text_column(
        "Domain", lines, [](const TimingLine& line) { return std::string(line.domain); }, true));
  }
  const size_t leading = columns.size();
  const auto add = [&](const std::string& name, int decimals, auto value, double divisor = 1) {
    columns.push_back(text_column(name, lines, [&](const auto& line) {
      return grouped_digits(static_cast<double>(value(line)) / divisor, decimals);
    }));
  };
  // No unit hides a nanosecond.
  const auto add_time = [&](std::string_view name, int decimals, auto value) {
    add(fmt::format("{} ({})", name, unit.symbol), std::max(decimals, unit.digits), value,
        std::pow(10, unit.digits));
  };
  add("Calls", 0, [](const auto& line) { return line.timing.calls; });
  add_time("Total", 0, [](const auto& line) { return line.timing.total; });
  add_time("Mean", 1, [](const auto& line) { return line.timing.mean(); });
  add("Share (%)", 2, [](const auto& line) { return line.percentage; });
  add_time("Min", 0, [](const auto& line) { return line.timing.shortest; });
  add_time("Max", 0, [](const auto& line) { return line.timing.longest; });
  add_time("Std dev", 1, [](const auto& line) { return line.timing.deviation(); });
  return fmt::format("\nSummary of {}{}\n\n{}", title, results.simulated() ? " (simulated)" : "",
                     text_table(columns, leading, width));
}

struct FamilyWords {
  results::Family family;
  const char* title;
  const char* heading;
};
constexpr FamilyWords kFamilyWords[] = {{results::Family::kKernel, "kernel dispatches", "Kernel"},
                                        {results::Family::kHip, "HIP calls", "Function"},
                                        {results::Family::kHsa, "HSA calls", "Function"},
                                        {results::Family::kMarker, "marks and ranges", "Name"},
                                        {results::Family::kCopy, "copies", "Direction"},
                                        {results::Family::kAllocation, "allocations", "Operation"}};

// Shares are of the time in all of a job's lines, whatever their domains.
std::string group_table(const std::vector<std::string_view>& domains, const results::Results& results,
                        const results::Statistics& statistics, TimeUnit unit, size_t width) {
  std::vector<TimingLine> lines;
  std::vector<const char*> titles;
  std::string heading;
  std::map<size_t, uint64_t> totals;  // by job
  for (const FamilyWords& words : kFamilyWords) {
    const std::string_view domain = names_of(words.family).domain;
    if (std::ranges::count(domains, domain) == 0) continue;
    const size_t before = lines.size();
    for (const auto& line : statistics.by_name(results, words.family)) {
      lines.push_back({line, domain});
      totals[line.job] += line.timing.total;
    }
    if (lines.size() == before) continue;
    titles.push_back(words.title);
    heading = titles.size() == 1 ? words.heading : "Name";
  }
  for (TimingLine& line : lines) {
    if (titles.size() == 1) {
      line.domain = {};
    } else if (totals[line.job] != 0) {
      line.percentage = 100 * static_cast<double>(line.timing.total) / static_cast<double>(totals[line.job]);
    }
  }
  if (titles.size() > 1)
    std::ranges::stable_sort(lines, std::greater(), [](const TimingLine& line) { return line.timing.total; });
  return timing_table(fmt::to_string(fmt::join(titles, ", ")), heading, lines, results, unit, width);
}

class SummaryText : public results::Sink {
 public:
  SummaryText(OutputFile& file, const results::Statistics& statistics, const Outputs& outputs)
      : file_(file), statistics_(statistics), outputs_(outputs) {}

  std::optional<std::filesystem::path> finish(const results::Results& results) override {
    constexpr size_t kNoWrapping = 10'000;
    const std::string tables = summary_tables(results, statistics_, outputs_, kNoWrapping);
    file_.write(tables.empty() ? "Nothing was traced in the domains of this summary.\n" : tables.substr(1));
    return file_.path();
  }

 private:
  OutputFile& file_;
  const results::Statistics& statistics_;
  const Outputs& outputs_;
};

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
                           const Outputs& outputs, size_t width) {
  auto groups = outputs.summary_form.groups;
  if (outputs.summary) {
    groups.emplace_back();
    for (const results::FamilyNames& names : results::kFamilies) groups.back().push_back(names.domain);
  }
  // With few domains, several groups come to the same table.
  std::vector<std::string> tables;
  for (const auto& domains : groups) {
    std::string table = group_table(domains, results, statistics, outputs.summary_form.unit, width);
    if (std::ranges::count(tables, table) == 0) tables.push_back(std::move(table));
  }
  return fmt::to_string(fmt::join(tables, ""));
}

std::unique_ptr<results::Sink> summary_text(OutputFile& file, const results::Statistics& statistics,
                                            const Outputs& outputs) {
  return std::make_unique<SummaryText>(file, statistics, outputs);
}

std::string domain_table(const results::Results& results, const results::Statistics& statistics,
                         TimeUnit unit, size_t width) {
  std::vector<TimingLine> lines;
  for (const auto& line : statistics.by_family(results)) lines.push_back({line, {}});
  return timing_table("what was traced", "Domain", lines, results, unit, width);
}

}  // namespace aqlprof::writers
