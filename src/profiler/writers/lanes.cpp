#include "profiler/writers/lanes.h"

#include <algorithm>
#include <utility>

namespace aqlprof::writers {

void Lanes::Span::absorb(const Span& other) {
  start = std::min(start, other.start);
  end = std::max(end, other.end);
  count += other.count;
  if (other.longest > longest) kernel = other.kernel;
  longest = std::max(longest, other.longest);
}

void Lanes::append(std::vector<Span>& lane, const Span& span) {
  if (!lane.empty() && lane.back().count + span.count <= stride_) return lane.back().absorb(span);
  lane.push_back(span);
  ++spans_;
}

void Lanes::add(const results::Row& row) {
  append(lanes_[{row.device.index, row.dispatch.queue}],
         {row.time(), row.time() + row.duration(), 1, row.duration(), row.name_index});
  // Every lane keeps a span, however many lanes there are.
  if (spans_ <= kMaxSpans + lanes_.size()) return;
  stride_ *= 2;
  spans_ = 0;
  for (auto& [key, lane] : lanes_) {
    for (const Span& span : std::exchange(lane, {})) append(lane, span);
  }
}

void Lanes::write(JsonWriter& json) {
  for (auto& [key, lane] : lanes_) std::ranges::sort(lane, {}, &Span::start);
  json.objects(lanes_, [&](const auto& entry) {
    const std::vector<Span>& lane = entry.second;
    uint64_t last = 0;
    json.field("gpu", entry.first.first).field("queue", entry.first.second);
    json.key("gaps").array(
        lane, [&](const Span& span) { json.value(span.start - std::exchange(last, span.start)); });
    json.key("lengths").array(lane, [&](const Span& span) { json.value(span.end - span.start); });
    json.key("kernels").array(lane, [&](const Span& span) { json.value(span.kernel); });
    json.key("counts").array(lane, [&](const Span& span) { json.value(span.count); });
  });
}

}  // namespace aqlprof::writers
