// Writes JSON as it goes, for documents that are too large to build in memory.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/escape.h"
#include "base/text_output.h"

namespace aqlprof {

// Exact; null if the value is undefined.
class JsonNumber {
 public:
  explicit JsonNumber(std::integral auto value) { write(value); }
  explicit JsonNumber(double value) {
    // Most values are counts, and whole numbers are much quicker to write.
    if (std::abs(value) < 0x1p53 && value == static_cast<double>(static_cast<int64_t>(value))) {
      write(static_cast<int64_t>(value));
    } else if (std::isfinite(value)) {
      size_ = fmt::format_to(digits_.data(), "{}", value) - digits_.data();
    }
  }

  std::string_view text() const { return size_ == 0 ? "null" : std::string_view(digits_.data(), size_); }

 private:
  void write(auto whole) {
    size_ = std::to_chars(digits_.begin(), digits_.end(), whole).ptr - digits_.data();
  }

  std::array<char, 32> digits_{};
  size_t size_ = 0;
};

inline std::string json_number(double value) { return std::string(JsonNumber(value).text()); }

class JsonWriter {
 public:
  enum class Spacing : uint8_t { kTight, kSpaced };  // after commas and colons

  explicit JsonWriter(TextOutput& out, Spacing spacing = Spacing::kTight)
      : out_(out), spaced_(spacing == Spacing::kSpaced) {}

  JsonWriter& open_object() { return open("{"); }
  JsonWriter& close_object() { return close("}"); }
  JsonWriter& open_array() { return open("["); }
  JsonWriter& close_array() { return close("]"); }
  JsonWriter& key(std::string_view name) {
    quote(name).out_.write(spaced_ ? ": " : ":");
    after_value_ = false;
    return *this;
  }

  // Starts the next value on a new line.
  JsonWriter& line(std::string_view indent = {}) {
    out_.write(std::exchange(after_value_, false) ? ",\n" : "\n");
    return open(indent);
  }

  // `text` is JSON already.
  JsonWriter& raw(std::string_view text) {
    open(text).after_value_ = true;
    return *this;
  }

  template <typename T>
  JsonWriter& value(const T& item) {
    if constexpr (std::convertible_to<T, std::string_view>) {
      return quote(item);
    } else if constexpr (std::same_as<T, bool>) {
      return raw(item ? "true" : "false");
    } else if constexpr (std::is_arithmetic_v<T>) {
      return raw(JsonNumber(item).text());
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

  JsonWriter& quote(std::string_view text) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<'; };
    if (!std::all_of(text.begin(), text.end(), is_plain)) return raw(json_string(text));
    open("\"").out_.write(text);
    return close("\"");
  }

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
