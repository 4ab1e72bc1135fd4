// NAME_results.pftrace: Perfetto's own format, with flows from calls to what they started.

#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <set>

#include "base/escape.h"
#include "profiler/writers/protobuf.h"
#include "profiler/writers/track_rows.h"
#include "profiler/writers/writers.h"

namespace aqlprof::writers {
namespace {

// The numbers of fields and values in Perfetto's messages.
namespace perfetto {
constexpr uint32_t kPacket = 1;
namespace packet {
constexpr uint32_t kTimestamp = 8, kSequence = 10, kEvent = 11, kInterned = 12, kFlags = 13, kTrack = 60;
constexpr uint32_t kStateCleared = 1, kNeedsState = 2;
}  // namespace packet
namespace track {
constexpr uint32_t kUuid = 1, kName = 2, kProcess = 3, kThread = 4, kParent = 5, kCounter = 8;
constexpr uint32_t kPid = 1, kTid = 2, kThreadName = 5, kProcessName = 6, kUnitName = 6;
}  // namespace track
namespace event {
constexpr uint32_t kCategoryId = 3, kAnnotation = 4, kType = 9, kNameId = 10, kTrack = 11, kRealValue = 44;
constexpr uint32_t kFlow = 47;
constexpr uint32_t kBegin = 1, kEnd = 2, kInstant = 3, kCount = 4;
}  // namespace event
namespace annotation {
constexpr uint32_t kNumber = 3, kReal = 5, kText = 6, kName = 10;
}  // namespace annotation
namespace interned {
constexpr uint32_t kCategories = 1, kEventNames = 2;
constexpr uint32_t kId = 1, kName = 2;
}  // namespace interned
}  // namespace perfetto

class Pftrace : public results::Sink {
 public:
  explicit Pftrace(OutputFile& file) : file_(file) {
    ProtoMessage categories;
    for (size_t i = 0; i < results::kFamilies.size(); ++i) {
      categories.message(perfetto::interned::kCategories, entry(i, results::kFamilies[i].category));
    }
    write(ProtoMessage().message(perfetto::packet::kInterned, categories), perfetto::packet::kStateCleared);
  }

  void add(const results::Row& row) override {
    const results::Span span = row.span();
    ProtoMessage event;
    annotate(event, "dispatch", row.id);
    annotate(event, "stream", span.stream);
    annotate(event, "grid", fmt::format("{}", fmt::join(row.dispatch.grid, "x")));
    annotate(event, "workgroup", fmt::format("{}", fmt::join(row.dispatch.workgroup, "x")));
    for (size_t column = 0; column < row.device.columns.size(); ++column) {
      if (!row.reports(column) || !std::isfinite(row.values->total(column))) continue;
      annotate(event, row.device.columns[column].quantity.name, row.values->total(column));
      add_sample({row.device, column, span.start, row.values->total(column)});
      add_sample({row.device, column, span.end(), 0});
    }
    add_slice(span, device_track(row.device), event);
  }

  void add_span(const results::Span& span) override {
    ProtoMessage event;
    if (span.moves_or_allocates()) annotate(event, "bytes", span.bytes);
    if (span.source != nullptr) annotate(event, "from", span.process.run->label(*span.source));
    if (span.destination != nullptr) annotate(event, "to", span.process.run->label(*span.destination));
    add_slice(span, described(span.process).track, event);
  }

  void add_sample(const results::TimedSample& sample) override {
    using namespace perfetto;
    if (!std::isfinite(sample.value)) return;
    uint64_t& uuid = counters_[{sample.device.index, sample.column}];
    if (uuid == 0) {
      const metrics::Quantity& quantity = sample.device.columns[sample.column].quantity;
      uuid = add_track(
          child_track(device_track(sample.device), quantity.name)
              .message(track::kCounter, ProtoMessage().text(track::kUnitName, valid_utf8(quantity.unit))));
    }
    add_event(sample.device.process->elapsed(sample.time), uuid, event::kCount,
              ProtoMessage().real(event::kRealValue, sample.value));
  }

  std::optional<std::filesystem::path> finish(const results::Results&) override { return file_.path(); }

 private:
  struct Described {
    uint64_t track;
    uint32_t pid;
  };

  static ProtoMessage entry(size_t index, std::string_view name) {
    return ProtoMessage().number(perfetto::interned::kId, index + 1).text(perfetto::interned::kName, name);
  }

  template <typename Value>
  static void annotate(ProtoMessage& event, std::string_view name, const Value& value) {
    ProtoMessage annotation;
    annotation.text(perfetto::annotation::kName, valid_utf8(name));
    if constexpr (std::is_integral_v<Value>) {
      annotation.number(perfetto::annotation::kNumber, value);
    } else if constexpr (std::is_floating_point_v<Value>) {
      annotation.real(perfetto::annotation::kReal, value);
    } else {
      annotation.text(perfetto::annotation::kText, value);
    }
    event.message(perfetto::event::kAnnotation, annotation);
  }

  static ProtoMessage child_track(uint64_t parent, std::string_view name) {
    return ProtoMessage()
        .number(perfetto::track::kParent, parent)
        .text(perfetto::track::kName, valid_utf8(name));
  }

  void add_slice(const results::Span& span, uint64_t parent, ProtoMessage& begin) {
    using namespace perfetto;
    const auto [row, is_new] = rows_.place(span);
    if (is_new) row_tracks_.push_back(add_track(row_track(span, parent)));
    intern_name(span);
    begin.number(event::kNameId, span.name_index + 1);
    begin.number(event::kCategoryId, static_cast<uint64_t>(span.family()) + 1);
    annotate(begin, "correlation", span.correlation);
    // A flow joins the slices that carry its number, in the order of time.
    if (span.correlation != 0 && span.kind != results::SpanKind::kAllocation) {
      begin.fixed(event::kFlow, (uint64_t{span.process.index} << 44) + span.correlation);
    }
    const uint64_t start = span.process.elapsed(span.start);
    add_event(start, row_tracks_[row - 1], span.duration == 0 ? event::kInstant : event::kBegin, begin);
    if (span.duration > 0) add_event(start + span.duration, row_tracks_[row - 1], event::kEnd, {});
  }

  ProtoMessage row_track(const results::Span& span, uint64_t parent) {
    using namespace perfetto::track;
    const std::string title = span.track().title();
    if (!span.track().nests()) return child_track(parent, title);
    const uint32_t pid = described(span.process).pid;
    const uint32_t tid = span.thread == span.process.pid ? pid : unused_id(span.thread);
    return ProtoMessage().message(
        kThread, ProtoMessage().number(kPid, pid).number(kTid, tid).text(kThreadName, title));
  }

  void intern_name(const results::Span& span) {
    if (span.name_index >= interned_.size()) interned_.resize(span.name_index + 1);
    if (interned_[span.name_index]) return;
    interned_[span.name_index] = true;
    const ProtoMessage name = entry(span.name_index, valid_utf8(span.name));
    write(ProtoMessage().message(perfetto::packet::kInterned,
                                 ProtoMessage().message(perfetto::interned::kEventNames, name)));
  }

  const Described& described(const results::Process& process) {
    using namespace perfetto::track;
    const auto [found, is_new] = processes_.try_emplace(process.index);
    if (!is_new) return found->second;
    const uint32_t pid = unused_id(process.pid);
    const std::string name =
        (process.label.empty() ? "" : process.label + ": ") + command_line(process.command);
    const uint64_t track = add_track(ProtoMessage().message(
        kProcess, ProtoMessage().number(kPid, pid).text(kProcessName, valid_utf8(name))));
    return found->second = {track, pid};
  }

  uint64_t device_track(const results::Device& device) {
    uint64_t& uuid = devices_[device.index];
    if (uuid == 0) uuid = add_track(child_track(described(*device.process).track, device.title()));
    return uuid;
  }

  // Hosts number their processes and threads each by itself, and the format knows only one host.
  uint32_t unused_id(uint32_t wanted) {
    return wanted != 0 && ids_.insert(wanted).second ? wanted : ++spare_id_;
  }

  uint64_t add_track(ProtoMessage track) {
    write(ProtoMessage().message(perfetto::packet::kTrack,
                                 track.number(perfetto::track::kUuid, ++last_track_)));
    return last_track_;
  }

  void add_event(uint64_t time, uint64_t track, uint32_t type, ProtoMessage event) {
    event.number(perfetto::event::kType, type).number(perfetto::event::kTrack, track);
    write(ProtoMessage().number(perfetto::packet::kTimestamp, time).message(perfetto::packet::kEvent, event));
  }

  void write(ProtoMessage& packet, uint32_t flags = perfetto::packet::kNeedsState) {
    packet.number(perfetto::packet::kSequence, 1).number(perfetto::packet::kFlags, flags);
    file_.write(ProtoMessage().message(perfetto::kPacket, packet).bytes());
  }

  OutputFile& file_;
  TrackRows rows_;
  std::vector<uint64_t> row_tracks_;
  std::map<size_t, Described> processes_;
  std::map<size_t, uint64_t> devices_;
  std::map<std::pair<size_t, size_t>, uint64_t> counters_;  // by device and column
  std::vector<bool> interned_;                              // by name
  std::set<uint32_t> ids_;
  uint32_t spare_id_ = 1 << 22;  // above all that Linux gives out
  uint64_t last_track_ = 0;
};

}  // namespace

std::unique_ptr<results::Sink> pftrace(OutputFile& file) { return std::make_unique<Pftrace>(file); }

}  // namespace aqlprof::writers
