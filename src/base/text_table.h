// Tables for a terminal.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

namespace aqlprof {

struct TextColumn {
  std::vector<std::string> cells;  // the heading first
  bool left = false;

  size_t width() const;
};

template <typename Lines, typename Cell>
TextColumn text_column(const std::string& heading, const Lines& lines, Cell cell, bool left = false) {
  TextColumn column{{heading}, left};
  for (const auto& line : lines) column.cells.push_back(cell(line));
  return column;
}

// Columns past `width` go on in a table below, which repeats the first `leading` columns.
std::string text_table(const std::vector<TextColumn>& columns, size_t leading, size_t width);

// A usual width if the stream is no terminal.
size_t terminal_width(std::FILE* stream);

// Safe for a terminal, and cut down to `width` characters so that names which differ still do.
std::vector<std::string> distinct_short_names(const std::vector<std::string>& names, size_t width);

}  // namespace aqlprof
