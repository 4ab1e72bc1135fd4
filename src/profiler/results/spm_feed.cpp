#include "profiler/results/spm_feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/readable.h"
#include "profiler/metrics/catalogue.h"
#include "profiler/results/spm_decoding.h"

namespace aqlprof::results {
namespace {

constexpr size_t kValuesAtOnce = 4096;

// All instances make one counter. Otherwise each was asked for by its number.
metrics::Counter streamed_counter(const metrics::Event& event, const records::SpmLayout& layout,
                                  const metrics::CounterBlocks& gpu) {
  metrics::Counter counter{.block = event.block, .id = event.id};
  const auto is_streamed = [&](const metrics::Event& each) {
    return std::ranges::count(layout.events, each) > 0;
  };
  if (!std::ranges::all_of(gpu.events(counter), is_streamed)) counter.instance = event.instance;
  return counter;
}

size_t streamed_column(Device& device, metrics::Quantity quantity, const std::string& block) {
  // The same counter may be collected for whole dispatches too.
  quantity.name += " (SPM)";
  const auto known =
      std::ranges::find(device.columns, quantity.name, [](const Column& each) { return each.quantity.name; });
  if (known != device.columns.end()) return known - device.columns.begin();
  device.columns.push_back({.quantity = std::move(quantity),
                            .block = block,
                            .origin = device.run->simulated ? Origin::kSimulated : Origin::kMeasured,
                            .streamed = true});
  return device.columns.size() - 1;
}

}  // namespace

void SpmFeed::add_columns(Device& device, uint32_t gpu) {
  for (const Recording& recording : replays_) {
    for (const auto& [id, layout] : recording.spm_layouts) {
      const auto place = recording.gpus.find(layout.node);
      if (place == recording.gpus.end() || place->second != gpu) continue;
      const metrics::Catalogue catalogue(device.agent->topology(), device.run->definitions);
      std::vector<Source>& sources = sources_[&layout];
      for (const metrics::Event& event : layout.events) {
        const metrics::Counter counter = streamed_counter(event, layout, catalogue.gpu());
        sources.push_back(
            {catalogue.name_of(event), streamed_column(device, catalogue.quantity_of(counter),
                                                       catalogue.gpu().block(event.block).name)});
      }
    }
  }
}

void SpmFeed::add(const Row& row, const Joined& joined) {
  for (size_t i = 0; i < replays_.size(); ++i) {
    if (joined.dispatches[i] == nullptr) continue;
    const auto offsets = replays_[i].spm_offsets.find(joined.dispatches[i]->id);
    if (offsets == replays_[i].spm_offsets.end()) continue;
    try {
      add_pass(row, replays_[i], offsets->second);
    } catch (const std::runtime_error& error) {
      damage_ = fmt::format("{} has damaged samples, which are left out: {}", replays_[i].path.string(),
                            error.what());
    }
  }
}

void SpmFeed::add_pass(const Row& row, const Recording& recording, const std::vector<uint64_t>& offsets) {
  // The XCCs keep step, but their timestamps need not be equal.
  struct Position {
    size_t intervals = 0;
    uint64_t timestamp = 0;
  };
  std::map<uint32_t, Position> positions;
  std::vector<Interval> intervals;
  std::vector<StreamedValue> values;
  bool lost = false;

  records::RecordReader& reader = readers_.try_emplace(&recording, recording.path).first->second;
  for (const uint64_t offset : offsets) {
    reader.seek(offset);
    const auto* samples = std::get_if<records::SpmSamples>(reader.next());
    const auto layout = recording.spm_layouts.find(samples != nullptr ? samples->layout : 0);
    if (layout == recording.spm_layouts.end() || !sources_.contains(&layout->second))
      throw std::runtime_error("their layout is missing");
    const std::vector<Source>& sources = sources_.at(&layout->second);
    Position& position = positions[samples->xcc];
    lost |= samples->lost;
    decode_spm(layout->second, *samples, [&](const SpmReading& reading) {
      if (position.intervals == 0 || reading.timestamp != position.timestamp)
        position = {position.intervals + 1, reading.timestamp};
      if (position.intervals > intervals.size()) intervals.push_back({reading.timestamp});
      const Source& source = sources[reading.event];
      intervals[position.intervals - 1].sums[source.column] +=
          reading.count ? static_cast<double>(*reading.count) : metrics::kUndefined;
      if (!reading.count) {
        ++clamped_values_;
        return;
      }
      values.push_back({source.counter, reading.place, reading.timestamp, *reading.count});
      if (values.size() < kValuesAtOnce) return;
      feed_.add(row, values);
      values.clear();
    });
  }
  feed_.add(row, values);

  if (lost) {
    ++with_loss_;
  } else if (intervals.empty()) {
    ++without_samples_;
  } else {
    add_tracks(row, intervals);
  }
}

// Nothing ties the timestamps to the system's clock, so the intervals are fitted to the dispatch.
void SpmFeed::add_tracks(const Row& row, const std::vector<Interval>& intervals) {
  const auto since_first = [&](const Interval& each) {
    return static_cast<double>(each.end - intervals[0].end);
  };
  // Its start has no timestamp.
  const double first_length = intervals.size() > 1 ? since_first(intervals[1]) : 1;
  const double whole = first_length + since_first(intervals.back());
  double share = 0;
  for (const Interval& interval : intervals) {
    const uint64_t time =
        row.dispatch.start + static_cast<uint64_t>(share * static_cast<double>(row.duration()));
    for (const auto& [column, sum] : interval.sums) feed_.add(TimedSample{row.device, column, time, sum});
    share = std::clamp((first_length + since_first(interval)) / whole, share, 1.0);
  }
  for (const auto& [column, sum] : intervals.back().sums)
    feed_.add(TimedSample{row.device, column, row.dispatch.start + row.duration(), 0});
}

void SpmFeed::add_notices(const Process& process) const {
  Results& results = feed_.results();
  const auto say = [&](const std::string& text) {
    results.notices.push_back((process.label.empty() ? "" : process.label + ": ") + text);
  };
  if (with_loss_ > 0) {
    say(
        fmt::format("warning: streamed samples were lost in {}. The CSV file has those that arrived, and the "
                    "tracks have none. Raise --spm-sample-interval, or stream fewer counters",
                    counted(with_loss_, "dispatch", "dispatches")));
  }
  if (clamped_values_ > 0) {
    say(
        fmt::format("warning: {} left out, as the counter reached its largest within an interval. Lower "
                    "--spm-sample-interval",
                    counted(clamped_values_, "streamed value is", "streamed values are")));
  }
  if (without_samples_ > 0) {
    say(fmt::format("{} no streamed sample. Lower --spm-sample-interval",
                    counted(without_samples_, "dispatch has", "dispatches have")));
  }
  if (damage_.empty()) return;
  say(damage_);
  results.incomplete = true;
}

}  // namespace aqlprof::results
