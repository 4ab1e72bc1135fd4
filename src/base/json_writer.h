// Writes JSON as it goes, for documents that are too large to build in memory.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/escape.h"
#include "base/text_output.h"

namespace aqlprof {

// Exact; null if the value is undefined.
inline std::string json_number(double value) {
  if (!std::isfinite(value)) return "null";
  // Most values are counts, and whole numbers are much quicker to write.
  const bool is_whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return is_whole ? fmt::to_string(static_cast<int64_t>(value)) : fmt::to_string(value);
}

class JsonWriter {
 public:
  enum class Spacing : uint8_t { kTight, kSpaced };  // after commas and colons

  explicit JsonWriter(TextOutput& out, Spacing spacing = Spacing::kTight)
      : out_(out), spaced_(spacing == Spacing::kSpaced) {}

  JsonWriter& open_object() { return open("{"); }
  JsonWriter& close_object() { return close("}"); }
  JsonWriter& open_array() { return open("["); }
  JsonWriter& close_array() { return close("]"); }
  JsonWriter& key(std::string_view name) { return open(json_string(name) + (spaced_ ? ": " : ":")); }

  // Starts the next value on a new line.
  JsonWriter& line(std::string_view indent = {}) {
    out_.write(std::exchange(after_value_, false) ? ",\n" : "\n");
    return open(indent);
  }

  // `text` is JSON already.
  JsonWriter& raw(std::string_view text) { return open(text).close(""); }

  template <typename T>
  JsonWriter& value(const T& item) {
    if constexpr (std::convertible_to<T, std::string_view>) {
      return raw(json_string(item));
    } else if constexpr (std::same_as<T, bool>) {
      return raw(item ? "true" : "false");
    } else if constexpr (std::floating_point<T>) {
      return raw(json_number(item));
    } else if constexpr (std::integral<T>) {
      return raw(fmt::to_string(item));
    } else {
      return array(item, [this](const auto& element) { this->value(element); });
    }
  }

  template <typename T>
  JsonWriter& value(const std::optional<T>& item) {
    return item ? value(*item) : raw("null");
  }

  template <typename T>
  JsonWriter& field(std::string_view name, const T& item) {
    return key(name).value(item);
  }

  // `write` writes one value for each item.
  template <typename Items, typename Write>
  JsonWriter& array(const Items& items, Write write) {
    open_array();
    for (const auto& item : items) write(item);
    return close_array();
  }

  // `write` writes the fields of one object for each item.
  template <typename Items, typename Write>
  JsonWriter& objects(const Items& items, Write write) {
    return array(items, [&](const auto& item) {
      line().open_object();
      write(item);
      close_object();
    });
  }

 private:
  friend class WaitingArray;

  JsonWriter& open(std::string_view text) {
    if (after_value_) out_.write(spaced_ ? ", " : ",");
    out_.write(text);
    after_value_ = false;
    return *this;
  }

  JsonWriter& close(std::string_view text) {
    out_.write(text);
    after_value_ = true;
    return *this;
  }

  TextOutput& out_;
  bool spaced_;
  bool after_value_ = false;
};

// `fields` writes those of one object.
std::string json_object(const auto& fields) {
  TextInMemory text;
  JsonWriter json(text);
  fields(json.open_object());
  json.close_object();
  return text.take();
}

// An array whose items arrive while another is being written.
class WaitingArray {
 public:
  explicit WaitingArray(JsonWriter::Spacing spacing = {}) : items_(text_, spacing) {}

  JsonWriter& items() { return items_; }
  bool empty() const { return !items_.after_value_; }

  void move_to(JsonWriter& json) {
    text_.move_to(json.open_array().out_);
    json.close_array();
    items_.after_value_ = false;
  }

 private:
  WaitingText text_;
  JsonWriter items_;
};

}  // namespace aqlprof
