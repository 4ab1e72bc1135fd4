// The forms in which `aqlprof decode` writes traces. All of them stream.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/json_writer.h"
#include "profiler/decode/records.h"

namespace aqlprof::writers {

// Receives begin, the records, then end or fail, for each trace in turn; then finish.
class TraceWriter : public decode::Listener {
 public:
  virtual void begin(const std::string& name) = 0;
  virtual void end(const decode::Summary&) {}
  virtual void fail(const std::string& /*cause*/) {}
  virtual void finish() {}
};

std::unique_ptr<TraceWriter> trace_summary(TextOutput& out);
std::unique_ptr<TraceWriter> trace_json(TextOutput& out);
std::unique_ptr<TraceWriter> trace_timeline(TextOutput& out);

// The fields of a marker's JSON object that depend on its kind.
void write_details(JsonWriter& json, const decode::Marker& marker);

// A field for each class of instruction.
void write_instructions(JsonWriter& json, const decode::Summary& summary);

template <std::size_t kSize, class Kind>
std::string_view name_in(const std::array<std::string_view, kSize>& names, Kind kind) {
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace aqlprof::writers
