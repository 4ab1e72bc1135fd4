// Chrome's trace event format, which Perfetto opens too. Times are nanoseconds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "base/json_writer.h"

namespace aqlprof::writers {

// The format calls a group a process, and a row a thread. Viewers take a row's number to be unique among all
// groups, and drop slices that overlap in one row.
class Timeline {
 public:
  struct Place {
    uint64_t group;
    std::optional<uint64_t> row;
  };
  // Writes the fields of an object.
  using Fields = std::function<void(JsonWriter&)>;

  explicit Timeline(TextOutput& out);

  void name_group(Place place, std::string_view name);
  void order_group(Place place);  // by its number, rather than its name
  void name_row(Place place, std::string_view name);

  void slice(Place place, std::string_view category, std::string_view name, uint64_t start, uint64_t length,
             const Fields& details = {});
  void instant(Place place, std::string_view category, std::string_view name, uint64_t time,
               const Fields& details);
  // The value holds until the counter's next.
  void count(Place place, std::string_view name, std::string_view unit, uint64_t time, double value);

  void finish(const Fields& about);

 private:
  JsonWriter& open_event(std::string_view phase, std::string_view name, Place place);
  void time_field(std::string_view name, uint64_t nanoseconds);
  void close_event(const Fields& arguments);

  TextOutput& out_;
  JsonWriter json_;
};

}  // namespace aqlprof::writers
