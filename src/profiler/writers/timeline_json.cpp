// NAME_timeline.json, in Chrome's trace event format: a process for each device, with a track for each queue
// and for each counter.

#include <algorithm>
#include <cmath>
#include <map>

#include "base/output_file.h"
#include "profiler/writers/timeline.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr int kTimelineVersion = 1;
constexpr size_t kMaxTracksPerQueue = 64;

class TimelineJson : public results::Sink {
 public:
  explicit TimelineJson(const std::filesystem::path& path) : file_(path), timeline_(file_) {}

  void add(const results::Row& row) override {
    const size_t columns = row.device.columns.size();
    const auto details = [&](JsonWriter& json) {
      json.field("dispatch", row.id)
          .field("grid", row.dispatch.grid)
          .field("workgroup", row.dispatch.workgroup);
      for (size_t column = 0; column < columns; ++column) {
        if (row.reports(column))
          json.field(row.device.columns[column].quantity.name, row.values->total(column));
      }
    };
    timeline_.slice({group_of(row.device), free_track(row)}, "kernel", row.name, row.time(), row.duration(),
                    details);
    for (size_t column = 0; column < columns; ++column) {
      if (!row.reports(column) || !std::isfinite(row.values->total(column))) continue;
      set_counter(row, column, row.time(), row.values->total(column));
      set_counter(row, column, row.time() + row.duration(), 0);
    }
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
    file_.commit();
    return file_.path();
  }

 private:
  struct Track {
    uint64_t id;
    uint64_t busy_until;
  };

  static uint64_t group_of(const results::Device& device) { return device.index + 1; }

  void set_counter(const results::Row& row, size_t column, uint64_t time, double value) {
    const metrics::Quantity& quantity = row.device.columns[column].quantity;
    timeline_.count({group_of(row.device)}, quantity.name, quantity.unit.empty() ? "value" : quantity.unit,
                    time, value);
  }

  // A queue's dispatches may overlap, and viewers drop slices that overlap on one track.
  uint64_t free_track(const results::Row& row) {
    std::vector<Track>& tracks = queues_[{row.device.index, row.dispatch.queue}];
    auto track =
        std::ranges::find_if(tracks, [&](const Track& each) { return each.busy_until <= row.time(); });
    if (track == tracks.end() && tracks.size() == kMaxTracksPerQueue) --track;
    if (track == tracks.end()) {
      track = tracks.insert(track, {++last_track_, 0});
      timeline_.name_row({group_of(row.device), track->id}, fmt::format("Queue {}", row.dispatch.queue));
    }
    track->busy_until = row.time() + row.duration();
    return track->id;
  }

  OutputFile file_;
  Timeline timeline_;
  std::map<std::pair<size_t, uint32_t>, std::vector<Track>> queues_;
  uint64_t last_track_ = 0;
};

}  // namespace

std::unique_ptr<results::Sink> timeline_json(const std::filesystem::path& path) {
  return std::make_unique<TimelineJson>(path);
}

}  // namespace aqlprof::writers
