// NAME_timeline.json: a group for each device, with rows for each of its tracks, and its counters.

#include <algorithm>
#include <cmath>
#include <map>

#include "profiler/writers/timeline.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr int kTimelineVersion = 1;
constexpr size_t kMaxRowsPerTrack = 64;

class TimelineJson : public results::Sink {
 public:
  explicit TimelineJson(OutputFile& file) : file_(file), timeline_(file_) {}

  // A counter holds a dispatch's value from its start to its end.
  void add(const results::Row& row) override {
    const results::Span span = row.span();
    const size_t columns = row.device.columns.size();
    add_slice(span, [&](JsonWriter& json) {
      json.field("dispatch", row.id)
          .field("grid", row.dispatch.grid)
          .field("workgroup", row.dispatch.workgroup);
      for (size_t column = 0; column < columns; ++column) {
        if (row.reports(column))
          json.field(row.device.columns[column].quantity.name, row.values->total(column));
      }
    });
    for (size_t column = 0; column < columns; ++column) {
      if (!row.reports(column) || !std::isfinite(row.values->total(column))) continue;
      add_sample({row.device, column, span.start, row.values->total(column)});
      add_sample({row.device, column, span.start + span.duration, 0});
    }
  }

  void add_span(const results::Span& span) override { add_slice(span, {}); }

  void add_sample(const results::TimedSample& sample) override {
    if (!std::isfinite(sample.value)) return;
    const metrics::Quantity& quantity = sample.device.columns[sample.column].quantity;
    timeline_.count({group_of(sample.device)}, quantity.name, quantity.unit.empty() ? "value" : quantity.unit,
                    sample.device.elapsed(sample.time), sample.value);
  }

  std::optional<std::filesystem::path> finish(const results::Results& results) override {
    for (const results::Device& device : results.devices) {
      timeline_.name_group({group_of(device)},
                           fmt::format("{}: {}", device.label, device.run->product_name(*device.agent)));
    }
    timeline_.finish([&](JsonWriter& json) {
      json.field("format", "aqlprof-timeline").field("version", kTimelineVersion);
      json.field("simulated", results.simulated());
    });
    return file_.path();
  }

 private:
  struct TrackRow {
    uint64_t number;
    uint64_t busy_until;
  };

  static uint64_t group_of(const results::Device& device) { return device.index + 1; }

  void add_slice(const results::Span& span, const Timeline::Fields& details) {
    timeline_.slice({group_of(span.device), free_row(span)}, span.category, span.name,
                    span.device.elapsed(span.start), span.duration, details);
  }

  // A track's spans may overlap, and those of a row may not.
  uint64_t free_row(const results::Span& span) {
    std::vector<TrackRow>& rows = rows_[{span.device.index, span.track}];
    auto row =
        std::ranges::find_if(rows, [&](const TrackRow& each) { return each.busy_until <= span.start; });
    if (row == rows.end() && rows.size() == kMaxRowsPerTrack) --row;
    if (row == rows.end()) {
      row = rows.insert(row, {++last_row_, 0});
      timeline_.name_row({group_of(span.device), row->number}, span.track.title());
    }
    row->busy_until = span.start + span.duration;
    return row->number;
  }

  OutputFile& file_;
  Timeline timeline_;
  std::map<std::pair<size_t, results::Track>, std::vector<TrackRow>> rows_;
  uint64_t last_row_ = 0;
};

}  // namespace

std::unique_ptr<results::Sink> timeline_json(OutputFile& file) {
  return std::make_unique<TimelineJson>(file);
}

}  // namespace aqlprof::writers
