// The JSON of `aqlprof decode`, laid out for a terminal.

#include "profiler/writers/trace_writer.h"

namespace aqlprof::writers {
namespace {

constexpr int kTraceJsonVersion = 1;
constexpr auto kSpaced = JsonWriter::Spacing::kSpaced;

class TraceJson : public TraceWriter {
 public:
  explicit TraceJson(TextOutput& out) : out_(out), json_(out, kSpaced) { json_.open_object(); }

  void begin(const std::string& name) override {
    json_.line().key(name).open_object();
    member("version").value(kTraceJsonVersion);
    member("waves").open_array();
  }

  void wave(const decode::Wave& wave) override {
    open_item(json_).field("sa", wave.sa).field("cu", wave.cu).field("simd", wave.simd);
    json_.field("slot", wave.slot).field("start", wave.start).field("end", wave.end).close_object();
  }

  void marker(const decode::Marker& marker) override {
    JsonWriter& json = open_item(markers_.items());
    json.field("kind", name_in(decode::kMarkerKindNames, marker.kind)).field("time", marker.time);
    write_details(json, marker);
    json.close_object();
  }

  void counters(const decode::CounterSample& sample) override {
    JsonWriter& json = open_item(samples_.items());
    json.field("time", sample.time).field("cu", sample.cu).field("first", sample.first);
    json.field("values", sample.values).close_object();
  }

  void notice(const decode::Notice& notice) override {
    JsonWriter& json = open_item(notices_.items());
    json.field("kind", name_in(decode::kNoticeKindNames, notice.kind)).field("offset", notice.offset);
    json.field("time", notice.time).field("cause", notice.cause).close_object();
  }

  void end(const decode::Summary& summary) override {
    close_lists();
    member("generation").raw(summary.generation ? json_string(name_of(*summary.generation)) : "null");
    member("engine").value(summary.engine);
    member("bytes").value(summary.bytes);
    member("cycles").value(summary.cycles);
    member("peak_waves").value(summary.peak_waves);
    member("waves_without_start").value(summary.waves_without_start);
    member("waves_without_end").value(summary.waves_without_end);
    member("instructions").open_object();
    JsonWriter counts(out_);
    write_instructions(counts, summary);
    json_.close_object();
    close_on_new_line();
  }

  void fail(const std::string& cause) override {
    close_lists();
    member("error").value(cause);
    close_on_new_line();
  }

  void finish() override {
    close_on_new_line();
    out_.write("\n");
  }

 private:
  static JsonWriter& open_item(JsonWriter& list) { return list.line("    ").open_object(); }
  JsonWriter& member(std::string_view name) { return json_.line("  ").key(name); }

  void close_lists() {
    json_.close_array();
    markers_.move_to(member("markers"));
    notices_.move_to(member("notices"));
    if (!samples_.empty()) samples_.move_to(member("counter_samples"));
  }

  void close_on_new_line() {
    out_.write("\n");
    json_.close_object();
  }

  TextOutput& out_;
  JsonWriter json_;
  WaitingArray markers_{kSpaced};
  WaitingArray notices_{kSpaced};
  WaitingArray samples_{kSpaced};
};

}  // namespace

std::unique_ptr<TraceWriter> trace_json(TextOutput& out) { return std::make_unique<TraceJson>(out); }

void write_details(JsonWriter& json, const decode::Marker& marker) {
  switch (marker.kind) {
    case decode::MarkerKind::kSignature:
      break;
    case decode::MarkerKind::kCodeObjectLoad:
      json.field("id", marker.value).field("address", marker.address).field("size", marker.size);
      json.field("from_start", marker.from_start);
      break;
    case decode::MarkerKind::kCodeObjectUnload:
      json.field("id", marker.value);
      break;
    case decode::MarkerKind::kUser:
    case decode::MarkerKind::kUserData:
      json.field("channel", marker.channel).field("value", marker.value);
      break;
    default:
      json.field("value", marker.value);
  }
}

void write_instructions(JsonWriter& json, const decode::Summary& summary) {
  for (size_t kind = 0; kind < summary.instructions.size(); ++kind) {
    json.field(decode::kInstructionClassNames[kind], summary.instructions[kind]);
  }
}

}  // namespace aqlprof::writers
