// The page's counters, and their heat maps.

#include <algorithm>
#include <cmath>

#include "profiler/writers/page_parts.h"

namespace aqlprof::writers {
namespace {

// Whether its sum over dispatches means something, as that of a ratio does not.
bool adds_up(const metrics::Quantity& quantity) {
  using enum metrics::Operation;
  enum Growth : uint8_t { kFixed, kLinear, kOther };
  std::vector<Growth> growths;
  for (const metrics::Step& step : quantity.steps) {
    const Growth left = step.operands.empty() ? kOther : growths[step.operands.front()];
    const Growth right = step.operands.empty() ? kOther : growths[step.operands.back()];
    Growth growth = left == right && step.operands.size() < 3 ? left : kOther;
    if (step.operation == kConstant) growth = kFixed;
    if (step.operation == kCounter) growth = kLinear;
    if (step.operation == kMultiply) growth = left == kFixed ? right : right == kFixed ? left : kOther;
    if (step.operation == kDivide) growth = right == kFixed ? left : kOther;
    if (step.operation >= kBelow && step.operation <= kOr && growth != kFixed) growth = kOther;
    growths.push_back(growth);
  }
  return quantity.formula.empty() || (growths.back() == kLinear && quantity.unit != "percent");
}

// For each counter, kernel and place: the sum over the GPUs of one shape in one job.
class HeatMaps : public PagePart {
 public:
  explicit HeatMaps(PageCounters& counters) : counters_(counters) {}

  void add(const results::Row& row) override {
    const std::vector<KernelSums*>& maps = maps_of(row.device);
    for (size_t column = 0; column < maps.size(); ++column) {
      if (maps[column] != nullptr && row.has(column))
        (*maps[column])[row.name_index].add(row.values->values(column));
    }
  }

  void write(JsonWriter& json, const results::Results&) override {
    json.key("maps").objects(maps_, [&](const auto& map) {
      json.field("counter", map.first.counter).field("job", map.first.job).field("target", map.first.target);
      json.field("places", map.first.places).key("kernels").objects(map.second, [&](const auto& each) {
        json.field("kernel", each.first).field("dispatches", each.second.dispatches);
        json.field("sums", each.second.values).field("undefined", each.second.undefined);
      });
    });
  }

 private:
  struct Sums {
    uint64_t dispatches = 0;
    std::vector<double> values;
    std::vector<uint64_t> undefined;  // as where a unit is fused off

    void add(std::span<const double> more) {
      ++dispatches;
      values.resize(more.size());
      for (size_t place = 0; place < more.size(); ++place) {
        if (std::isfinite(more[place])) {
          values[place] += more[place];
        } else {
          undefined.resize(more.size());
          ++undefined[place];
        }
      }
    }
  };
  using KernelSums = std::map<size_t, Sums>;

  struct Key {
    size_t counter;
    size_t job;
    std::string target;
    std::vector<metrics::Coordinates> places;
    auto operator<=>(const Key&) const = default;
  };

  // For each column; null if it has no map.
  const std::vector<KernelSums*>& maps_of(const results::Device& device) {
    const auto [entry, is_new] = devices_.try_emplace(device.index);
    for (size_t i = 0; is_new && i < device.columns.size(); ++i) {
      const results::Column& column = device.columns[i];
      const bool has_map = !column.places.empty() && column.places[0] != metrics::kNowhere &&
                           (column.places.size() > 1 || column.quantity.formula.empty());
      entry->second.push_back(
          has_map ? &maps_[{counters_.of(device)[i], device.job, device.agent->name, column.places}]
                  : nullptr);
    }
    return entry->second;
  }

  PageCounters& counters_;
  std::map<Key, KernelSums> maps_;
  std::unordered_map<size_t, std::vector<KernelSums*>> devices_;
};

}  // namespace

const std::vector<size_t>& PageCounters::of(const results::Device& device) {
  const auto [entry, is_new] = devices_.try_emplace(device.index);
  if (!is_new) return entry->second;
  for (const results::Column& column : device.columns) {
    const size_t place = places_.try_emplace(column.quantity.name, counters_.size()).first->second;
    if (place == counters_.size()) counters_.push_back(column);
    counters_[place].requested |= column.requested;
    counters_[place].origin = std::max(counters_[place].origin, column.origin);
    entry->second.push_back(place);
  }
  return entry->second;
}

void PageCounters::write(JsonWriter& json) const {
  json.objects(counters_, [&](const results::Column& column) {
    json.field("name", column.quantity.name).field("unit", column.quantity.unit);
    json.field("description", column.quantity.description).field("formula", column.quantity.formula);
    json.field("requested", column.requested).field("origin", name_of(column.origin));
    json.field("additive", adds_up(column.quantity));
  });
}

std::unique_ptr<PagePart> heat_maps_part(PageCounters& counters) {
  return std::make_unique<HeatMaps>(counters);
}

}  // namespace aqlprof::writers
