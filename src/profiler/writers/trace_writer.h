// The forms in which `aqlprof decode` writes traces. All of them stream.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "base/escape.h"
#include "profiler/decode/records.h"

namespace aqlprof::decode {

// Receives begin, the records, then end or fail, for each trace in turn; then finish.
class Writer : public Listener {
 public:
  virtual void begin(const std::string& name) = 0;
  virtual void end(const Summary&) {}
  virtual void fail(const std::string& /*cause*/) {}
  virtual void finish() {}
};

std::unique_ptr<Writer> make_summary_writer(std::FILE* out);
std::unique_ptr<Writer> make_json_writer(std::FILE* out);
std::unique_ptr<Writer> make_timeline_writer(const std::filesystem::path& path);

// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

// The members of a marker's JSON object that depend on its kind, each after a comma.
std::string json_details(const Marker& marker);

template <std::size_t kSize, class Kind>
std::string_view name_in(const std::array<std::string_view, kSize>& names, Kind kind) {
  return names[static_cast<std::size_t>(kind)];
}

}  // namespace aqlprof::decode
