#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "base/escape.h"
#include "base/readable.h"
#include "base/text_table.h"
#include "base/words.h"
#include "profiler/writers/instruction_writers.h"

namespace aqlprof::writers {
namespace {

constexpr size_t kHotRows = 10;

struct HotRow {
  decode::Cost cost;
  std::string text;
  const isa::SourceLine* source = nullptr;
  std::string function;
  uint64_t offset = 0;

  // Waves also spend the idle time before an instruction.
  uint64_t cycles() const { return cost.latency + cost.idle; }
};

std::string source_name(const isa::SourceLine* source) {
  if (source == nullptr) return "";
  return fmt::format("{}:{}", terminal_text(std::filesystem::path(source->file).filename().native()),
                     source->line);
}

// Empty if the file is not on this machine.
std::string source_words(const isa::SourceLine& source) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(source.file, absent)) return "";
  std::ifstream file(source.file);
  std::string text;
  for (uint32_t line = 0; line < source.line; ++line) {
    if (!std::getline(file, text)) return "";
  }
  return terminal_text(one_line(trimmed(text)));
}

void keep_hottest(std::vector<HotRow>& rows) {
  std::ranges::stable_sort(rows, std::greater(), &HotRow::cycles);
  rows.resize(std::min(rows.size(), kHotRows));
}

std::vector<TextColumn> cost_columns(const std::vector<HotRow>& rows, uint64_t total) {
  const auto count = [&](const char* heading, uint64_t decode::Cost::*member) {
    return text_column(heading, rows, [&](const HotRow& row) {
      return fmt::to_string(fmt::group_digits(row.cost.*member));
    });
  };
  const auto share = [&](const HotRow& row) {
    return fmt::format("{:.1f}%", 100.0 * static_cast<double>(row.cycles()) / static_cast<double>(total));
  };
  return {text_column("Share", rows, share), count("Latency", &decode::Cost::latency),
          count("Stall", &decode::Cost::stall), count("Idle", &decode::Cost::idle),
          count("Hits", &decode::Cost::hits)};
}

// The last column takes the width that the others leave.
std::string hot_table(std::vector<TextColumn> columns, size_t width) {
  constexpr size_t kLeastWidth = 24, kGap = 2;
  size_t used = 0;
  for (size_t i = 0; i + 1 < columns.size(); ++i) used += columns[i].width() + kGap;
  const size_t left = std::max(width, used + kLeastWidth) - used;
  for (std::string& cell : columns.back().cells) cell = elided(cell, left);
  return text_table(columns, 1, SIZE_MAX);
}

std::string instruction_table(const std::vector<HotRow>& rows, uint64_t total, size_t width) {
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const HotRow& row : rows) names.push_back(row.function);
  names = distinct_short_names(names, std::max<size_t>(width / 5, 16));
  std::vector<TextColumn> columns = cost_columns(rows, total);
  columns.push_back(text_column(
      "Place", rows,
      [&](const HotRow& row) { return fmt::format("{}+{:#x}", names[&row - rows.data()], row.offset); },
      true));
  if (std::ranges::any_of(rows, [](const HotRow& row) { return row.source != nullptr; })) {
    columns.push_back(text_column(
        "Source", rows, [](const HotRow& row) { return source_name(row.source); }, true));
  }
  columns.push_back(text_column(
      "Instruction", rows, [](const HotRow& row) { return row.text; }, true));
  return hot_table(std::move(columns), width);
}

std::string source_table(const std::vector<HotRow>& rows, uint64_t total, size_t width) {
  std::vector<TextColumn> columns = cost_columns(rows, total);
  columns.push_back(text_column(
      "Source", rows, [](const HotRow& row) { return source_name(row.source); }, true));
  columns.push_back(text_column(
      "", rows, [](const HotRow& row) { return source_words(*row.source); }, true));
  return hot_table(std::move(columns), width);
}

}  // namespace

std::string hot_code_tables(const std::vector<decode::FunctionStats>& functions, uint64_t waves,
                            std::string_view note, size_t width) {
  std::vector<HotRow> instructions;
  std::map<std::pair<std::string, uint32_t>, HotRow> by_line;
  uint64_t total = 0;
  for (const decode::FunctionStats& function : functions) {
    for (const decode::InstructionRow& row : function.rows) {
      if (row.cost.hits == 0) continue;
      const isa::SourceLine* source = row.own_line();
      instructions.push_back(
          {row.cost, row.text, source, function.name, row.address - function.rows[0].address});
      total += instructions.back().cycles();
      if (source == nullptr) continue;
      HotRow& line = by_line[{source->file, source->line}];
      line.cost += row.cost;
      line.source = source;
    }
  }
  if (total == 0) return "";

  keep_hottest(instructions);
  std::string text = fmt::format("Hottest instructions, in {} of {} traced in detail\n", note,
                                 counted(waves, "wave", "waves"));
  text += instruction_table(instructions, total, width);
  if (by_line.empty()) return text + "Build the kernels with -g to see their source lines.\n";

  std::vector<HotRow> lines;
  lines.reserve(by_line.size());
  for (const auto& [place, line] : by_line) lines.push_back(line);
  keep_hottest(lines);
  return text + "\nHottest source lines\n" + source_table(lines, total, width);
}

}  // namespace aqlprof::writers
