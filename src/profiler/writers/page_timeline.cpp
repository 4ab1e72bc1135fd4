// The page's records over time: spans in lanes with what is known of each, and timed samples.

#include <cmath>
#include <utility>

#include "base/readable.h"
#include "profiler/writers/lanes.h"
#include "profiler/writers/page_parts.h"

namespace aqlprof::writers {
namespace {

class TimelinePart : public PagePart {
 public:
  explicit TimelinePart(TextOutput& details) : details_(details) { details_.open_array(); }

  void add(const results::Row& row) override {
    lanes_.add(row.span());
    if (!has_room(3 + (row.is_counted() ? row.device.columns.size() : 0))) return;
    const records::Dispatch& dispatch = row.dispatch;
    const Shape shape{dispatch.grid,
                      dispatch.workgroup,
                      {row.kernel.vgprs, row.kernel.agprs, row.kernel.sgprs},
                      dispatch.lds_bytes,
                      dispatch.scratch_bytes,
                      row.dispatch.stream,
                      row.occupancy ? std::optional(row.occupancy->share) : std::nullopt};
    const auto [known, is_new] = shape_numbers_.try_emplace(shape, shapes_.size());
    if (is_new) shapes_.push_back(shape);
    details_.open_array().value(row.correlation()).value(row.id).value(known->second);
    for (size_t column = 0; row.is_counted() && column < row.device.columns.size(); ++column) {
      details_.raw(row.has(column) ? json_number(row.values->total(column)) : "false");
    }
    details_.close_array();
  }

  void add_span(const results::Span& span) override {
    lanes_.add(span);
    if (!has_room(2)) return;
    details_.open_array().value(span.correlation);
    if (span.bytes > 0) details_.value(span.bytes);
    details_.close_array();
  }

  std::vector<std::string> notices() const override {
    if (lanes_.stride() > 1) {
      return {fmt::format("the page's timeline draws up to {} records as one; `-f pftrace` has each",
                          lanes_.stride())};
    }
    if (numbers_ <= kMostNumbers) return {};
    return {fmt::format("the page's timeline has the ids and values of only the first {} records",
                        grouped_digits(static_cast<double>(detailed_)))};
  }

  void write(JsonWriter& json, const results::Results&) override {
    details_.close_array();
    lanes_.write(json.key("lanes"));
    json.key("shapes").objects(shapes_, [&](const Shape& shape) {
      json.field("grid", shape.grid).field("workgroup", shape.workgroup).field("registers", shape.registers);
      json.field("lds", shape.lds).field("scratch", shape.scratch).field("stream", shape.stream);
      json.field("occupancy", shape.occupancy);
    });
  }

 private:
  // What many launches have in common.
  struct Shape {
    std::array<uint32_t, 3> grid;
    std::array<uint32_t, 3> workgroup;
    std::array<uint32_t, 3> registers;
    uint32_t lds;
    uint32_t scratch;
    uint32_t stream;
    std::optional<double> occupancy;
    auto operator<=>(const Shape&) const = default;
  };

  // About 40 MB, which a browser reads in a second.
  static constexpr uint64_t kMostNumbers = 8'000'000;

  bool has_room(size_t numbers) {
    numbers_ += numbers;
    const bool fits = numbers_ <= kMostNumbers && lanes_.stride() == 1;
    if (fits) ++detailed_;
    return fits;
  }

  Lanes lanes_;
  JsonWriter details_;
  uint64_t numbers_ = 0;
  uint64_t detailed_ = 0;
  std::vector<Shape> shapes_;
  std::map<Shape, size_t> shape_numbers_;
};

// A long series is drawn from the means of neighbouring samples.
class SeriesPart : public PagePart {
 public:
  explicit SeriesPart(PageCounters& counters) : counters_(counters) {}

  void add_sample(const results::TimedSample& sample) override {
    if (!std::isfinite(sample.value)) return;
    Series& series = series_[{sample.device.index, counters_.of(sample.device)[sample.column]}];
    series.add({sample.device.process->elapsed(sample.time), sample.value, 1});
    if (series.points.size() <= kMostPoints) return;
    series.stride *= 2;
    for (const Point& point : std::exchange(series.points, {})) series.add(point);
  }

  void write(JsonWriter& json, const results::Results&) override {
    json.key("series").objects(series_, [&](const auto& each) {
      const std::vector<Point>& points = each.second.points;
      json.field("gpu", each.first.first).field("counter", each.first.second);
      json.key("times").array(points, [&](const Point& point) { json.value(point.time); });
      json.key("values").array(points, [&](const Point& point) { json.value(point.sum / point.count); });
    });
  }

 private:
  struct Point {
    uint64_t time;
    double sum;
    double count;
  };

  struct Series {
    std::vector<Point> points;
    double stride = 1;

    void add(const Point& point) {
      if (points.empty() || points.back().count + point.count > stride) return points.push_back(point);
      points.back().sum += point.sum;
      points.back().count += point.count;
    }
  };

  static constexpr size_t kMostPoints = 2048;

  PageCounters& counters_;
  std::map<std::pair<size_t, size_t>, Series> series_;  // by device and counter
};

}  // namespace

std::unique_ptr<PagePart> timeline_part(TextOutput& details) {
  return std::make_unique<TimelinePart>(details);
}

std::unique_ptr<PagePart> series_part(PageCounters& counters) {
  return std::make_unique<SeriesPart>(counters);
}

}  // namespace aqlprof::writers
