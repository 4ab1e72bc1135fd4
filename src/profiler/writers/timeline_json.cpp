// NAME_timeline.json, in Chrome's trace event format: a process for each device, with a track for each queue
// and for each counter.

#include <algorithm>
#include <cmath>
#include <map>

#include "base/json_writer.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

constexpr int kTimelineVersion = 1;
constexpr size_t kMaxTracksPerQueue = 64;

std::string microseconds(uint64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

class TimelineJson : public results::Sink {
 public:
  explicit TimelineJson(const std::filesystem::path& path) : file_(path), json_(file_) {
    json_.open_object().field("displayTimeUnit", "ns").key("traceEvents").open_array();
  }

  void add(const results::Row& row) override {
    const uint64_t track = free_track(row);
    open_event("X", row.name, row.device).field("tid", track).field("cat", "kernel");
    json_.key("ts").raw(microseconds(row.time())).key("dur").raw(microseconds(row.duration()));
    json_.key("args").open_object().field("dispatch", row.id);
    json_.field("grid", row.dispatch.grid).field("workgroup", row.dispatch.workgroup);
    const size_t columns = row.device.columns.size();
    for (size_t column = 0; column < columns; ++column) {
      if (row.reports(column))
        json_.field(row.device.columns[column].quantity.name, row.values->total(column));
    }
    json_.close_object().close_object();

    for (size_t column = 0; column < columns; ++column) {
      if (!row.reports(column) || !std::isfinite(row.values->total(column))) continue;
      set_counter(row, column, row.time(), row.values->total(column));
      set_counter(row, column, row.time() + row.duration(), 0);
    }
  }

  std::optional<std::filesystem::path> finish(const results::Results& results) override {
    for (const results::Device& device : results.devices) {
      open_event("M", "process_name", device);
      close_with_name(fmt::format("{}: {}", device.label, device.run->product_name(*device.agent)));
    }
    json_.close_array().line().key("otherData").open_object();
    json_.field("format", "aqlprof-timeline").field("version", kTimelineVersion);
    json_.field("simulated", results.simulated()).close_object().close_object();
    file_.write("\n");
    file_.commit();
    return file_.path();
  }

 private:
  struct Track {
    uint64_t id;
    uint64_t busy_until;
  };

  JsonWriter& open_event(std::string_view phase, std::string_view name, const results::Device& device) {
    return json_.line().open_object().field("ph", phase).field("name", name).field("pid", device.index + 1);
  }

  void close_with_name(std::string_view name) {
    json_.key("args").open_object().field("name", name).close_object().close_object();
  }

  void set_counter(const results::Row& row, size_t column, uint64_t time, double value) {
    const metrics::Quantity& quantity = row.device.columns[column].quantity;
    open_event("C", quantity.name, row.device).key("ts").raw(microseconds(time));
    json_.key("args").open_object().field(quantity.unit.empty() ? "value" : quantity.unit, value);
    json_.close_object().close_object();
  }

  // A queue's dispatches may overlap, and viewers drop slices that overlap on one track.
  uint64_t free_track(const results::Row& row) {
    std::vector<Track>& tracks = queues_[{row.device.index, row.dispatch.queue}];
    auto track =
        std::ranges::find_if(tracks, [&](const Track& each) { return each.busy_until <= row.time(); });
    if (track == tracks.end() && tracks.size() == kMaxTracksPerQueue) --track;
    if (track == tracks.end()) {
      track = tracks.insert(track, {++last_track_, 0});
      open_event("M", "thread_name", row.device).field("tid", track->id);
      close_with_name(fmt::format("Queue {}", row.dispatch.queue));
    }
    track->busy_until = row.time() + row.duration();
    return track->id;
  }

  OutputFile file_;
  JsonWriter json_;
  std::map<std::pair<size_t, uint32_t>, std::vector<Track>> queues_;
  uint64_t last_track_ = 0;
};

}  // namespace

std::unique_ptr<results::Sink> timeline_json(const std::filesystem::path& path) {
  return std::make_unique<TimelineJson>(path);
}

}  // namespace aqlprof::writers
