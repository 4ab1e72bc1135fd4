#include "base/text_table.h"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <map>

#include "base/escape.h"
#include "base/readable.h"

namespace aqlprof {
namespace {

constexpr size_t kColumnGap = 2;

std::string lay_out(const std::vector<const TextColumn*>& columns) {
  std::vector<std::string> lines(columns.front()->cells.size());
  for (const TextColumn* column : columns) {
    const size_t width = column->width();
    for (size_t row = 0; row < lines.size(); ++row) {
      const std::string& cell = column->cells[row];
      const std::string padding(width - text_width(cell), ' ');
      lines[row] += (column->left ? cell + padding : padding + cell) + std::string(kColumnGap, ' ');
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

struct ShortName {
  std::vector<size_t> differences;  // offsets at which it parts from names that looked the same
  std::string shown;
};
using ShortNames = std::map<std::string, ShortName>;

// The name's start, and a piece round each difference.
std::string excerpts(std::string_view name, const std::vector<size_t>& differences, size_t width) {
  const size_t size = std::max<size_t>(width / (differences.size() + 1), 5) - 3;
  const auto boundary = [&](size_t offset) {
    while (offset > 0 && offset < name.size() && (name[offset] & 0xc0) == 0x80) --offset;
    return std::min(offset, name.size());
  };
  size_t end = boundary(size);
  std::string text(name.substr(0, end));
  for (const size_t difference : differences) {
    const size_t start = std::max(end, boundary(difference - std::min(difference, size / 2)));
    text += start > end ? "..." : "";
    end = boundary(start + size);
    text += name.substr(start, end - start);
  }
  return end < name.size() ? text + "..." : text;
}

// Each group is sorted by the whole name.
std::vector<std::vector<ShortNames::value_type*>> look_alikes(ShortNames& names) {
  std::map<std::string_view, std::vector<ShortNames::value_type*>> by_look;
  for (auto& entry : names) by_look[entry.second.shown].push_back(&entry);
  std::vector<std::vector<ShortNames::value_type*>> groups;
  for (auto& [look, group] : by_look) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace

size_t TextColumn::width() const {
  size_t widest = 0;
  for (const std::string& cell : cells) widest = std::max(widest, text_width(cell));
  return widest;
}

std::string text_table(const std::vector<TextColumn>& columns, size_t leading, size_t width) {
  std::string text;
  for (size_t next = leading; next < columns.size();) {
    std::vector<const TextColumn*> part;
    size_t used = 0;
    const auto take = [&](const TextColumn& column) {
      part.push_back(&column);
      used += column.width() + kColumnGap;
    };
    for (size_t i = 0; i < leading; ++i) take(columns[i]);
    do {
      take(columns[next++]);
    } while (next < columns.size() && used + columns[next].width() <= width);
    text += (text.empty() ? "" : "\n") + lay_out(part);
  }
  return text;
}

size_t terminal_width(std::FILE* stream) {
  constexpr size_t kWidthInFiles = 160;
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kWidthInFiles;
}

std::vector<std::string> distinct_short_names(const std::vector<std::string>& names, size_t width) {
  constexpr int kMostExcerpts = 2;
  ShortNames shortened;
  std::vector<const ShortName*> in_order;
  in_order.reserve(names.size());
  for (const std::string& name : names) {
    auto& [text, short_name] = *shortened.try_emplace(terminal_text(name)).first;
    short_name.shown = elided(text, width);
    in_order.push_back(&short_name);
  }
  for (int round = 0; round < kMostExcerpts; ++round) {
    for (const auto& group : look_alikes(shortened)) {
      const std::string& first = group.front()->first;
      const size_t difference = std::ranges::mismatch(first, group.back()->first).in1 - first.begin();
      for (auto* entry : group) {
        entry->second.differences.push_back(difference);
        entry->second.shown = excerpts(entry->first, entry->second.differences, width);
      }
    }
  }
  size_t number = 0;
  for (const auto& group : look_alikes(shortened)) {
    for (auto* entry : group) {
      const std::string mark = fmt::format(" #{}", ++number);
      entry->second.shown = elided(entry->first, width - mark.size()) + mark;
    }
  }
  std::vector<std::string> shown;
  shown.reserve(names.size());
  for (const ShortName* short_name : in_order) shown.push_back(short_name->shown);
  return shown;
}

}  // namespace aqlprof
