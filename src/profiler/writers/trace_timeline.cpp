// The Chrome trace format lets slices of one thread nest but not overlap, and the waves of a SIMD overlap.
// So a SIMD's track is a process, with a thread for each wave slot.
#include <fmt/format.h>

#include <map>
#include <set>
#include <utility>

#include "base/escape.h"
#include "base/readable.h"
#include "base/stream.h"
#include "profiler/writers/trace_writer.h"

namespace aqlprof::decode {
namespace {

// A trace does not give the shader clock's rate, so a cycle is shown as a nanosecond.
std::string microseconds(std::uint64_t cycles) {
  return fmt::format("{}.{:03}", cycles / 1000, cycles % 1000);
}

class TimelineWriter : public Writer {
 public:
  explicit TimelineWriter(const std::filesystem::path& path)
      : failure_("cannot write " + shown_path(path.native())),
        out_(checked(std::fopen(path.c_str(), "w"), failure_)) {
    std::fputs(
        R"({"displayTimeUnit": "ns", "otherData": {"time": "1 ns is 1 shader cycle"}, "traceEvents": [)",
        out_.get());
  }

  void begin(const std::string& name) override {
    name_ = name;
    overview_ += kTracksPerTrace;
    rows_.clear();
    name_track(overview_, "occupancy");
    occupancy(0, 0);
  }

  void wave(const Wave& wave) override {
    const std::uint64_t track = overview_ + 1 + wave.cu * kSimdsPerCu + wave.simd;
    // Viewers take a thread's id to be unique among all processes.
    const std::uint64_t row = track * kRowsPerTrack + wave.slot;
    const auto [slots, is_new_track] = rows_.try_emplace(track);
    if (is_new_track) name_track(track, fmt::format("CU {} SIMD {}", wave.cu, wave.simd));
    if (slots->second.insert(wave.slot).second) {
      event(R"("ph": "M", "name": "thread_name", "pid": {}, "tid": {}, "args": {{"name": "slot {}"}})", track,
            row, wave.slot);
    }
    event(R"("ph": "X", "name": "wave", "cat": "wave", "pid": {}, "tid": {}, "ts": {}, "dur": {})", track,
          row, microseconds(wave.start), microseconds(wave.end - wave.start));
  }

  void occupancy(std::uint64_t time, std::uint32_t waves) override {
    event(R"("ph": "C", "name": "occupancy", "pid": {}, "tid": 0, "ts": {}, "args": {{"waves": {}}})",
          overview_, microseconds(time), waves);
  }

  void marker(const Marker& marker) override {
    if (marker.kind == MarkerKind::kRealTime) return;  // these come all the time, and mark nothing
    instant("marker", name_in(kMarkerKindNames, marker.kind), marker.time, json_details(marker));
  }

  void notice(const Notice& notice) override {
    instant("notice", name_in(kNoticeKindNames, notice.kind), notice.time,
            fmt::format(R"(, "offset": {}, "cause": {})", notice.offset, json_string(notice.cause)));
  }

  void finish() override {
    std::fputs("\n]}\n", out_.get());
    check_stream(std::fclose(out_.release()) == 0, failure_);
  }

 private:
  static constexpr std::uint64_t kSimdsPerCu = 4;
  static constexpr std::uint64_t kTracksPerTrace = 1000;
  static constexpr std::uint64_t kRowsPerTrack = 100;

  template <class... Values>
  void event(fmt::format_string<Values...> members, Values&&... values) {
    line_ = std::exchange(separator_, ",\n{");
    fmt::format_to(std::back_inserter(line_), members, std::forward<Values>(values)...);
    line_ += '}';
    check_stream(std::fputs(line_.c_str(), out_.get()) != EOF, failure_);
  }

  void name_track(std::uint64_t track, std::string_view name) {
    event(R"("ph": "M", "name": "process_name", "pid": {}, "tid": 0, "args": {{"name": {}}})", track,
          json_string(fmt::format("{} ({})", name, name_)));
    event(R"("ph": "M", "name": "process_sort_index", "pid": {0}, "tid": 0, "args": {{"sort_index": {0}}})",
          track);
  }

  void instant(std::string_view category, std::string_view name, std::uint64_t time,
               const std::string& details) {
    event(R"("ph": "i", "s": "p", "name": "{}", "cat": "{}", "pid": {}, "tid": 0, "ts": {}, )"
          R"("args": {{"cycle": {}{}}})",
          name, category, overview_, microseconds(time), time, details);
  }

  std::string failure_;
  File out_;
  std::string line_;
  const char* separator_ = "\n{";
  std::string name_;
  std::uint64_t overview_ = 0;  // the track of this trace's occupancy; those of its SIMDs follow
  std::map<std::uint64_t, std::set<std::uint32_t>> rows_;
};

}  // namespace

std::unique_ptr<Writer> make_timeline_writer(const std::filesystem::path& path) {
  return std::make_unique<TimelineWriter>(path);
}

}  // namespace aqlprof::decode
