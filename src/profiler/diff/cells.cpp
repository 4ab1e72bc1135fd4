#include "profiler/diff/cells.h"

#include <fmt/core.h>

#include <cmath>

#include "base/readable.h"

namespace aqlprof::diff {
namespace {

// A change too small for one decimal must not read as none.
std::string percent_text(double size) {
  return size < 0.1 ? fmt::format("{:.2g}%", size) : fmt::format("{:.1f}%", size);
}

}  // namespace

std::string amount(const Change& change, double value) {
  return change.unit == "ns" ? readable_time(value) : readable_number(value);
}

std::string name_cell(const Change& change) {
  return change.unit.empty() || change.unit == "ns" ? change.name
                                                    : fmt::format("{} ({})", change.name, change.unit);
}

std::string mean_cell(const Change& change, const Figures& figures) {
  return figures.count > 0 ? amount(change, figures.mean) : figures.collected > 0 ? "undefined" : "-";
}

std::string spread_cell(const Change& change, const Figures& figures) {
  return figures.count > 1 ? "\u00B1" + amount(change, figures.deviation) : "";
}

std::string change_cell(const Change& change) {
  if (change.verdict() == Verdict::kIncomparable) return "";
  if (change.difference() == 0) return "0%";
  const double percent = std::abs(change.percent());
  return (change.difference() > 0 ? "+" : "-") +
         (std::isinf(percent) ? amount(change, std::abs(change.difference())) : percent_text(percent));
}

std::string verdict_cell(const Change& change) {
  const char* direction = change.difference() > 0 ? "up" : "down";
  switch (change.verdict()) {
    case Verdict::kSame:
      return "same";
    case Verdict::kChanged:
      return direction;
    case Verdict::kUnsure:
      return fmt::format("{}? noise unknown", direction);
    case Verdict::kNoise:
      return "within the noise of " +
             (change.before.mean == 0 ? amount(change, change.noise())
                                      : percent_text(100 * change.noise() / std::abs(change.before.mean)));
    case Verdict::kIncomparable:
      break;
  }
  return "not comparable";
}

}  // namespace aqlprof::diff
