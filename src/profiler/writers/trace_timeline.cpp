// The timeline of `aqlprof decode`. The waves of a SIMD overlap, so each SIMD is a group, with a row for each
// wave slot. A trace does not give the shader clock's rate, so a cycle is shown as a nanosecond.

#include <set>

#include "profiler/writers/timeline.h"
#include "profiler/writers/trace_writer.h"

namespace aqlprof::writers {
namespace {

class TraceTimeline : public TraceWriter {
 public:
  explicit TraceTimeline(TextOutput& out) : timeline_(out) {}

  void begin(const std::string& name) override {
    name_ = name;
    overview_.group += kGroupsPerTrace;
    groups_.clear();
    rows_.clear();
    add_group(overview_.group, "occupancy");
    occupancy(0, 0);
  }

  void wave(const decode::Wave& wave) override {
    const uint64_t group = overview_.group + 1 + wave.cu * kSimdsPerCu + wave.simd;
    const uint64_t row = group * kRowsPerGroup + wave.slot;
    if (groups_.insert(group).second) add_group(group, fmt::format("CU {} SIMD {}", wave.cu, wave.simd));
    if (rows_.insert(row).second) timeline_.name_row({group, row}, fmt::format("slot {}", wave.slot));
    timeline_.slice({group, row}, "wave", "wave", wave.start, wave.end - wave.start);
  }

  void occupancy(uint64_t time, uint32_t waves) override {
    timeline_.count(overview_, "occupancy", "waves", time, waves);
  }

  void marker(const decode::Marker& marker) override {
    if (marker.kind == decode::MarkerKind::kRealTime) return;  // these come all the time, and mark nothing
    timeline_.instant(overview_, "marker", name_in(decode::kMarkerKindNames, marker.kind), marker.time,
                      [&](JsonWriter& json) { write_details(json.field("cycle", marker.time), marker); });
  }

  void counters(const decode::CounterSample& sample) override {
    for (size_t i = 0; i < sample.values.size(); ++i) {
      timeline_.count(overview_, fmt::format("counter {} on CU {}", sample.first + i, sample.cu), "events",
                      sample.time, sample.values[i]);
    }
  }

  void notice(const decode::Notice& notice) override {
    const auto details = [&](JsonWriter& json) {
      json.field("cycle", notice.time).field("offset", notice.offset).field("cause", notice.cause);
    };
    timeline_.instant(overview_, "notice", name_in(decode::kNoticeKindNames, notice.kind), notice.time,
                      details);
  }

  void finish() override {
    timeline_.finish([](JsonWriter& json) { json.field("time", "1 ns is 1 shader cycle"); });
  }

 private:
  static constexpr uint64_t kSimdsPerCu = 4;
  static constexpr uint64_t kGroupsPerTrace = 1000;
  static constexpr uint64_t kRowsPerGroup = 100;

  void add_group(uint64_t group, std::string_view name) {
    timeline_.name_group({group, 0}, fmt::format("{} ({})", name, name_));
    timeline_.order_group({group, 0});
  }

  Timeline timeline_;
  std::string name_;
  Timeline::Place overview_{0, 0};  // of this trace's occupancy; the groups of its SIMDs follow
  std::set<uint64_t> groups_;
  std::set<uint64_t> rows_;
};

}  // namespace

std::unique_ptr<TraceWriter> trace_timeline(TextOutput& out) { return std::make_unique<TraceTimeline>(out); }

}  // namespace aqlprof::writers
