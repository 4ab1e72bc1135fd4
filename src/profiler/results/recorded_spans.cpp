#include "profiler/results/recorded_spans.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace aqlprof::results {
namespace {

// Nothing for the domains of later releases.
std::optional<SpanKind> kind_of(const records::Span& span) {
  using records::Domain;
  switch (span.domain) {
    case Domain::kHipRuntime:
      return SpanKind::kHipRuntime;
    case Domain::kHipCompiler:
      return SpanKind::kHipCompiler;
    case Domain::kHsaCore:
      return SpanKind::kHsaCore;
    case Domain::kHsaAmd:
      return SpanKind::kHsaAmd;
    case Domain::kHsaImage:
      return SpanKind::kHsaImage;
    case Domain::kHsaFinalizer:
      return SpanKind::kHsaFinalizer;
    case Domain::kMarker:
      if (span.any_thread) return SpanKind::kProcessRange;
      return span.start == span.end ? SpanKind::kMark : SpanKind::kThreadRange;
    case Domain::kMarkerControl:
      return SpanKind::kMarkerControl;
    case Domain::kMarkerName:
      return SpanKind::kMarkerName;
  }
  return std::nullopt;
}

class SpanFeeder {
 public:
  SpanFeeder(const Process& process, Feed& feed) : process_(process), feed_(feed) {}

  // Each says whether the record is one of those that Recording::spans counts.
  bool operator()(const auto&) { return false; }

  bool operator()(const records::Span& call) {
    if (const auto kind = kind_of(call)) {
      Span span = outline(*kind, call.name, call);
      span.parent = call.parent;
      feed_.add(span);
    }
    return true;
  }

  bool operator()(const records::Copy& copy) {
    const auto side = [](bool on_device) { return on_device ? "DEVICE" : "HOST"; };
    Span span =
        outline(SpanKind::kCopy,
                fmt::format("MEMORY_COPY_{}_TO_{}", side(copy.from_device), side(copy.to_device)), copy);
    span.stream = copy.stream;
    span.source = agent(copy.source_node);
    span.destination = agent(copy.destination_node);
    span.bytes = copy.bytes;
    span.pageable = copy.pageable;
    feed_.add(span);
    return true;
  }

  bool operator()(const records::Allocation& allocation) {
    using enum records::Allocation::Operation;
    const auto operation = allocation.operation;
    const std::string name =
        fmt::format("MEMORY_ALLOCATION_{}{}", operation == kAllocate || operation == kFree ? "" : "VMEM_",
                    operation == kFree || operation == kVirtualFree ? "FREE" : "ALLOCATE");
    Span span = outline(SpanKind::kAllocation, name, allocation);
    span.destination = agent(allocation.node);
    span.bytes = allocation.bytes;
    span.address = allocation.address;
    feed_.add(span);
    return true;
  }

 private:
  Span outline(SpanKind kind, const std::string& name, const auto& record) {
    const size_t index = feed_.name_index(name);
    return {.process = process_,
            .kind = kind,
            .name = feed_.name(index),
            .name_index = index,
            .start = record.start,
            .duration = record.end > record.start ? record.end - record.start : 0,
            .thread = record.thread,
            .correlation = record.correlation};
  }

  const Agent* agent(uint32_t node) const {
    const std::vector<Agent>& agents = process_.run->agents;
    const auto found = std::ranges::find(agents, node, &Agent::logical_node_id);
    return found == agents.end() ? nullptr : &*found;
  }

  const Process& process_;
  Feed& feed_;
};

}  // namespace

void feed_spans(const Recording& recording, const Process& process, Feed& feed, Progress& progress) {
  SpanFeeder feeder(process, feed);
  records::RecordReader reader(recording.path);
  for (uint64_t left = recording.spans; left > 0;) {
    const records::Record* record = reader.next();
    if (record == nullptr)
      throw std::runtime_error(recording.path.string() + " changed while it was being read");
    if (!std::visit(feeder, *record)) continue;
    --left;
    progress.advance();
  }
}

}  // namespace aqlprof::results
