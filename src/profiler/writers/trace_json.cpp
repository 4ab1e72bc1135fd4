#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/escape.h"
#include "base/readable.h"
#include "base/stream.h"
#include "profiler/writers/trace_writer.h"

namespace aqlprof::decode {
namespace {

constexpr int kJsonVersion = 1;

// The items of a list that must wait while another list is being written. A long one waits on disk.
class WaitingList {
 public:
  void add(const std::string& item) {
    text_ += std::exchange(separator_, ",\n    ") + item;
    if (text_.size() < kMostInMemory) return;
    if (!overflow_) overflow_ = checked(std::tmpfile(), "cannot create a temporary file");
    fmt::print(overflow_.get(), "{}", text_);
    text_.clear();
  }

  void move_to(std::FILE* out) {
    if (overflow_) {
      check_stream(std::fseek(overflow_.get(), 0, SEEK_SET) == 0, "cannot write a temporary file");
      read_pieces(overflow_.get(), "cannot read a temporary file",
                  [out](auto piece) { std::fwrite(piece.data(), 1, piece.size(), out); });
    }
    fmt::print(out, "{}", text_);
    *this = {};
  }

 private:
  static constexpr std::size_t kMostInMemory = 1 << 20;

  std::string text_;
  File overflow_;
  const char* separator_ = "\n    ";
};

class JsonWriter : public Writer {
 public:
  explicit JsonWriter(std::FILE* out) : out_(out) { std::fputs("{", out_); }

  void begin(const std::string& name) override {
    fmt::print(out_, "{}\n{}: {{\n  \"version\": {},\n  \"waves\": [", std::exchange(trace_separator_, ","),
               json_string(name), kJsonVersion);
    wave_separator_ = "";
  }

  void wave(const Wave& wave) override {
    fmt::print(out_,
               "{}\n    "
               R"({{"sa": {}, "cu": {}, "simd": {}, "slot": {}, "start": {}, "end": {}}})",
               std::exchange(wave_separator_, ","), wave.sa, wave.cu, wave.simd, wave.slot, wave.start,
               wave.end);
  }

  void marker(const Marker& marker) override {
    markers_.add(fmt::format(R"({{"kind": "{}", "time": {}{}}})", name_in(kMarkerKindNames, marker.kind),
                             marker.time, json_details(marker)));
  }

  void notice(const Notice& notice) override {
    notices_.add(fmt::format(R"({{"kind": "{}", "offset": {}, "time": {}, "cause": {}}})",
                             name_in(kNoticeKindNames, notice.kind), notice.offset, notice.time,
                             json_string(notice.cause)));
  }

  void end(const Summary& summary) override {
    nlohmann::ordered_json totals = {{"generation", nullptr},
                                     {"engine", nullptr},
                                     {"bytes", summary.bytes},
                                     {"cycles", summary.cycles},
                                     {"peak_waves", summary.peak_waves},
                                     {"waves_without_start", summary.waves_without_start},
                                     {"waves_without_end", summary.waves_without_end}};
    if (summary.generation) totals["generation"] = name_of(*summary.generation);
    if (summary.engine) totals["engine"] = *summary.engine;
    for (std::size_t i = 0; i < summary.instructions.size(); ++i) {
      totals["instructions"][std::string(kInstructionClassNames[i])] = summary.instructions[i];
    }

    close_lists();
    for (const auto& total : totals.items())
      fmt::print(out_, ",\n  \"{}\": {}", total.key(), total.value().dump());
    std::fputs("\n}", out_);
  }

  void fail(const std::string& cause) override {
    close_lists();
    fmt::print(out_, ",\n  \"error\": {}\n}}", json_string(cause));
  }

  void finish() override { std::fputs("\n}\n", out_); }

 private:
  void close_lists() {
    std::fputs("],\n  \"markers\": [", out_);
    markers_.move_to(out_);
    std::fputs("],\n  \"notices\": [", out_);
    notices_.move_to(out_);
    std::fputs("]", out_);
  }

  std::FILE* out_;
  WaitingList markers_;
  WaitingList notices_;
  const char* trace_separator_ = "";
  const char* wave_separator_ = "";
};

}  // namespace

std::unique_ptr<Writer> make_json_writer(std::FILE* out) { return std::make_unique<JsonWriter>(out); }

std::string json_string(std::string_view text) {
  return nlohmann::ordered_json(text).dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

std::string json_details(const Marker& marker) {
  switch (marker.kind) {
    case MarkerKind::kSignature:
      return "";
    case MarkerKind::kCodeObjectLoad:
      return fmt::format(R"(, "id": {}, "address": {}, "size": {}, "from_start": {})", marker.value,
                         marker.address, marker.size, marker.from_start);
    case MarkerKind::kCodeObjectUnload:
      return fmt::format(R"(, "id": {})", marker.value);
    case MarkerKind::kUser:
    case MarkerKind::kUserData:
      return fmt::format(R"(, "channel": {}, "value": {})", marker.channel, marker.value);
    default:
      return fmt::format(R"(, "value": {})", marker.value);
  }
}

}  // namespace aqlprof::decode
