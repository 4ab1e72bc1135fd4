#include "profiler/writers/timeline.h"

namespace aqlprof::writers {

Timeline::Timeline(TextOutput& out) : out_(out), json_(out) {
  json_.open_object().field("displayTimeUnit", "ns").key("traceEvents").open_array();
}

void Timeline::name_group(Place place, std::string_view name) {
  open_event("M", "process_name", place);
  close_event([&](JsonWriter& json) { json.field("name", name); });
}

void Timeline::order_group(Place place) {
  open_event("M", "process_sort_index", place);
  close_event([&](JsonWriter& json) { json.field("sort_index", place.group); });
}

void Timeline::name_row(Place place, std::string_view name) {
  open_event("M", "thread_name", place);
  close_event([&](JsonWriter& json) { json.field("name", name); });
}

void Timeline::slice(Place place, std::string_view category, std::string_view name, uint64_t start,
                     uint64_t length, const Fields& details) {
  open_event("X", name, place).field("cat", category);
  time_field("ts", start);
  time_field("dur", length);
  close_event(details);
}

void Timeline::instant(Place place, std::string_view category, std::string_view name, uint64_t time,
                       const Fields& details) {
  open_event("i", name, place).field("s", "p").field("cat", category);
  time_field("ts", time);
  close_event(details);
}

void Timeline::count(Place place, std::string_view name, std::string_view unit, uint64_t time, double value) {
  open_event("C", name, place);
  time_field("ts", time);
  close_event([&](JsonWriter& json) { json.field(unit, value); });
}

void Timeline::finish(const Fields& about) {
  about(json_.close_array().line().key("otherData").open_object());
  json_.close_object().close_object();
  out_.write("\n");
}

JsonWriter& Timeline::open_event(std::string_view phase, std::string_view name, Place place) {
  json_.line().open_object().field("ph", phase).field("name", name).field("pid", place.group);
  return place.row ? json_.field("tid", *place.row) : json_;
}

void Timeline::time_field(std::string_view name, uint64_t nanoseconds) {
  json_.key(name).raw(fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000));
}

void Timeline::close_event(const Fields& arguments) {
  if (arguments) {
    arguments(json_.key("args").open_object());
    json_.close_object();
  }
  json_.close_object();
}

}  // namespace aqlprof::writers
