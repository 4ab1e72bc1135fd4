#include "profiler/writers/lanes.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

namespace aqlprof::writers {

void Lanes::Bar::absorb(const Bar& other) {
  start = std::min(start, other.start);
  end = std::max(end, other.end);
  count += other.count;
  if (other.longest > longest) name_index = other.name_index;
  longest = std::max(longest, other.longest);
}

void Lanes::append(std::deque<Bar>& lane, const Bar& bar) {
  if (!lane.empty() && lane.back().count + bar.count <= stride_) return lane.back().absorb(bar);
  lane.push_back(bar);
  ++bars_;
}

void Lanes::add(const results::Span& span) {
  const uint64_t start = span.process.elapsed(span.start);
  append(lanes_[span.track()], {start, start + span.duration, records_++, span.duration,
                                static_cast<uint32_t>(span.name_index), 1});
  // Every lane keeps a bar, however many lanes there are.
  if (bars_ <= max_bars_ + lanes_.size()) return;
  stride_ *= 2;
  bars_ = 0;
  for (auto& [track, lane] : lanes_) {
    for (const Bar& bar : std::exchange(lane, {})) append(lane, bar);
  }
}

void Lanes::write(JsonWriter& json) {
  for (auto& [track, lane] : lanes_) {
    // Of two that start together, the outer comes first.
    std::ranges::sort(lane, [](const Bar& a, const Bar& b) {
      return std::tie(a.start, b.end, b.record) < std::tie(b.start, a.end, a.record);
    });
  }
  json.objects(lanes_, [&](const auto& entry) {
    const results::Track& track = entry.first;
    const std::deque<Bar>& lane = entry.second;
    const auto write_steps = [&](std::string_view name, uint64_t Bar::*field) {
      uint64_t last = 0;
      json.key(name).array(lane, [&](const Bar& bar) {
        json.value(static_cast<int64_t>(bar.*field - std::exchange(last, bar.*field)));
      });
    };
    json.field("process", track.process).field("track", track.title()).field("nests", track.nests());
    json.field("gpu", track.device == results::Track::kHost ? std::nullopt : std::optional(track.device));
    write_steps("gaps", &Bar::start);
    write_steps("records", &Bar::record);
    json.key("lengths").array(lane, [&](const Bar& bar) { json.value(bar.end - bar.start); });
    json.key("names").array(lane, [&](const Bar& bar) { json.value(bar.name_index); });
    if (stride_ > 1) json.key("counts").array(lane, [&](const Bar& bar) { json.value(bar.count); });
  });
}

}  // namespace aqlprof::writers
