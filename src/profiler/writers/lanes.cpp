#include "profiler/writers/lanes.h"

#include <algorithm>
#include <utility>

namespace aqlprof::writers {

void Lanes::Bar::absorb(const Bar& other) {
  start = std::min(start, other.start);
  end = std::max(end, other.end);
  count += other.count;
  if (other.longest > longest) name_index = other.name_index;
  longest = std::max(longest, other.longest);
}

void Lanes::append(std::vector<Bar>& lane, const Bar& bar) {
  if (!lane.empty() && lane.back().count + bar.count <= stride_) return lane.back().absorb(bar);
  lane.push_back(bar);
  ++bars_;
}

void Lanes::add(const results::Span& span) {
  const uint64_t start = span.device.elapsed(span.start);
  append(lanes_[{span.device.index, span.track}],
         {start, start + span.duration, 1, span.duration, span.name_index});
  // Every lane keeps a bar, however many lanes there are.
  if (bars_ <= kMaxBars + lanes_.size()) return;
  stride_ *= 2;
  bars_ = 0;
  for (auto& [key, lane] : lanes_) {
    for (const Bar& bar : std::exchange(lane, {})) append(lane, bar);
  }
}

void Lanes::write(JsonWriter& json) {
  for (auto& [key, lane] : lanes_) std::ranges::sort(lane, {}, &Bar::start);
  json.objects(lanes_, [&](const auto& entry) {
    const std::vector<Bar>& lane = entry.second;
    uint64_t last = 0;
    json.field("gpu", entry.first.first).field("track", entry.first.second.title());
    json.key("gaps").array(lane,
                           [&](const Bar& bar) { json.value(bar.start - std::exchange(last, bar.start)); });
    json.key("lengths").array(lane, [&](const Bar& bar) { json.value(bar.end - bar.start); });
    json.key("kernels").array(lane, [&](const Bar& bar) { json.value(bar.name_index); });
    json.key("counts").array(lane, [&](const Bar& bar) { json.value(bar.count); });
  });
}

}  // namespace aqlprof::writers
