// NAME_timeline.json: a group for each device and for each process, with rows for their tracks.

#include <cmath>
#include <set>

#include "profiler/writers/timeline.h"
#include "profiler/writers/track_rows.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr int kTimelineVersion = 1;

class TimelineJson : public results::Sink {
 public:
  explicit TimelineJson(OutputFile& file) : file_(file), timeline_(file_) {}

  // A counter holds a dispatch's value from its start to its end.
  void add(const results::Row& row) override {
    const results::Span span = row.span();
    const size_t columns = row.device.columns.size();
    add_slice(span, [&](JsonWriter& json) {
      json.field("dispatch", row.id).field("correlation", span.correlation).field("stream", span.stream);
      json.field("grid", row.dispatch.grid).field("workgroup", row.dispatch.workgroup);
      for (size_t column = 0; column < columns; ++column) {
        if (row.reports(column))
          json.field(row.device.columns[column].quantity.name, row.values->total(column));
      }
    });
    for (size_t column = 0; column < columns; ++column) {
      if (!row.reports(column) || !std::isfinite(row.values->total(column))) continue;
      add_sample({row.device, column, span.start, row.values->total(column)});
      add_sample({row.device, column, span.end(), 0});
    }
  }

  void add_span(const results::Span& span) override {
    hosts_.insert(span.process.index);
    add_slice(span, [&](JsonWriter& json) {
      json.field("correlation", span.correlation);
      if (span.moves_or_allocates()) json.field("bytes", span.bytes);
    });
  }

  void add_sample(const results::TimedSample& sample) override {
    if (!std::isfinite(sample.value)) return;
    const metrics::Quantity& quantity = sample.device.columns[sample.column].quantity;
    timeline_.count({device_group(sample.device.index)}, quantity.name,
                    quantity.unit.empty() ? "value" : quantity.unit,
                    sample.device.process->elapsed(sample.time), sample.value);
  }

  std::optional<std::filesystem::path> finish(const results::Results& results) override {
    for (const results::Device& device : results.devices) {
      timeline_.name_group({device_group(device.index)}, device.title());
    }
    for (const size_t process : hosts_) {
      timeline_.name_group({host_group(process)}, results.processes[process].title());
    }
    timeline_.finish([&](JsonWriter& json) {
      json.field("format", "aqlprof-timeline").field("version", kTimelineVersion);
      json.field("simulated", results.simulated());
    });
    return file_.path();
  }

 private:
  static uint64_t device_group(size_t device) { return device + 1; }
  static uint64_t host_group(size_t process) { return process + 1'000'000; }

  void add_slice(const results::Span& span, const Timeline::Fields& details) {
    const auto [row, is_new] = rows_.place(span);
    const bool on_host = span.device == results::Track::kHost;
    const Timeline::Place place{on_host ? host_group(span.process.index) : device_group(span.device), row};
    if (is_new) timeline_.name_row(place, span.track().title());
    timeline_.slice(place, names_of(span.family()).category, span.name, span.process.elapsed(span.start),
                    span.duration, details);
  }

  OutputFile& file_;
  Timeline timeline_;
  TrackRows rows_;
  std::set<size_t> hosts_;  // the processes that have spans
};

}  // namespace

std::unique_ptr<results::Sink> timeline_json(OutputFile& file) {
  return std::make_unique<TimelineJson>(file);
}

}  // namespace aqlprof::writers
