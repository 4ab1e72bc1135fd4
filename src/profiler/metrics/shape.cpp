#include "profiler/metrics/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

namespace aqlprof::metrics {
namespace {

// A dimension that a place lacks has the one coordinate 0, so XCC 0 can be selected on every GPU.
int32_t coordinate(const Coordinates& place, Dimension dimension) {
  return dimension == kAgent ? 0 : std::max(place[dimension], 0);
}

std::set<int32_t> selected_coordinates(const Pick& pick, const Places& operand) {
  std::set<int32_t> present;
  for (const Coordinates& place : operand) present.insert(coordinate(place, pick.dimension));

  std::set<int32_t> selected;
  for (const auto [first, last] : pick.ranges) {
    const auto begin = present.lower_bound(first);
    if (begin == present.end() || *begin > last) {
      throw std::runtime_error(
          fmt::format("select finds nothing at DIMENSION_{}=[{}]: there are {}",
                      pick.dimension == kAgent ? "AGENT" : kDimensionNames[pick.dimension],
                      first == last ? fmt::to_string(first) : fmt::format("{}:{}", first, last),
                      fmt::join(present, ",")));
    }
    selected.insert(begin, present.upper_bound(last));
  }
  return selected;
}

Grouping select_places(const std::vector<Pick>& picks, const Places& operand) {
  std::vector<bool> dropped(operand.size());
  for (const Pick& pick : picks) {
    const std::set<int32_t> selected = selected_coordinates(pick, operand);
    for (size_t i = 0; i < operand.size(); ++i) {
      if (!selected.contains(coordinate(operand[i], pick.dimension))) dropped[i] = true;
    }
  }
  Grouping result;
  for (uint32_t i = 0; i < operand.size(); ++i) {
    if (dropped[i]) continue;
    result.places.push_back(operand[i]);
    result.members.push_back({i});
  }
  if (result.places.empty()) throw std::runtime_error("select finds no place that meets all its conditions");
  return result;
}

Grouping reduce_places(const std::vector<Pick>& picks, const Places& operand) {
  std::map<Coordinates, std::vector<uint32_t>> groups;
  for (uint32_t i = 0; i < operand.size(); ++i) {
    Coordinates place = picks.empty() ? kNowhere : operand[i];
    for (const Pick& pick : picks) {
      if (pick.dimension != kAgent) place[pick.dimension] = kAbsent;
    }
    groups[place].push_back(i);
  }
  Grouping result;
  for (auto& [place, members] : groups) {
    result.places.push_back(place);
    result.members.push_back(std::move(members));
  }
  return result;
}

}  // namespace

const Places& paired_places(const Places& left, const Places& right) {
  if (left.size() != right.size() && left.size() != 1 && right.size() != 1) {
    throw Unpaired(
        fmt::format("cannot pair {} values with {}: apply reduce() to one side", left.size(), right.size()));
  }
  return right.size() > left.size() || left.front() == kNowhere ? right : left;
}

Grouping regroup(const Step& step, const Places& operand) {
  return step.operation == Operation::kSelect ? select_places(step.picks, operand)
                                              : reduce_places(step.picks, operand);
}

}  // namespace aqlprof::metrics
