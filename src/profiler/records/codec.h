// Structures to bytes and back. Numbers are little-endian; a string or a list follows its 32-bit length.
//
// A structure takes part through a specialisation of kFields, the tuple of its member pointers. Only
// the outermost structure has a known end, so only that one can gain fields.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "profiler/metrics/counter.h"

namespace aqlprof::records {

static_assert(std::endian::native == std::endian::little);

template <typename T>
inline constexpr std::nullptr_t kFields = nullptr;

template <>
inline constexpr auto kFields<metrics::Event> = std::tuple{
    &metrics::Event::block, &metrics::Event::instance, &metrics::Event::id, &metrics::Event::accumulation};

// Makes `choice` hold its alternative of that number, unless it already does. False if there is none.
template <typename... Alternatives>
bool choose(std::variant<Alternatives...>& choice, size_t index) {
  size_t position = 0;
  return choice.index() == index || ((position++ == index && (choice = Alternatives(), true)) || ...);
}

// Adds to the bytes, which are whole once it is gone.
class Encoder {
 public:
  explicit Encoder(std::string& bytes) : bytes_(bytes), end_(bytes.size()) {}
  ~Encoder() { bytes_.erase(bytes_.begin() + static_cast<ptrdiff_t>(end_), bytes_.end()); }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;

  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      put_raw(&value, sizeof value);
    } else {
      std::apply([&](auto... field) { (put(value.*field), ...); }, kFields<T>);
    }
  }

  template <typename T, size_t N>
  void put(const std::array<T, N>& numbers) {
    put_raw(numbers.data(), sizeof numbers);
  }

  template <typename T>
  void put(const std::vector<T>& items) {
    put(static_cast<uint32_t>(items.size()));
    if constexpr (std::is_scalar_v<T>) {
      put_raw(items.data(), items.size() * sizeof(T));
    } else {
      for (const T& item : items) put(item);
    }
  }

  template <typename... Alternatives>
  void put(const std::variant<Alternatives...>& choice) {
    put(static_cast<uint32_t>(choice.index()));
    std::visit([&](const auto& chosen) { put(chosen); }, choice);
  }

  void put(const std::string& text) {
    put(static_cast<uint32_t>(text.size()));
    put_raw(text.data(), text.size());
  }

  void put(const std::filesystem::path& path) { put(path.native()); }

 private:
  void put_raw(const void* data, size_t size) {
    if (size > bytes_.size() - end_) bytes_.resize(end_ + size + kSpare);
    std::copy_n(static_cast<const char*>(data), size, bytes_.data() + end_);
    end_ += size;
  }

  static constexpr size_t kSpare = 128;  // so that the next fields need no call

  std::string& bytes_;
  size_t end_;
};

// Throws std::length_error where the bytes end too soon.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  // For the outermost structure. Fields that an earlier release did not write get their defaults, and those
  // that a later one added are left unread.
  template <typename T>
  void get_known_fields(T& value) {
    const auto get_or_default = [&](auto field) {
      if (rest_.empty()) {
        set_default(value, field);
      } else {
        get(value.*field);
      }
    };
    std::apply([&](auto... field) { (get_or_default(field), ...); }, kFields<T>);
  }

  template <typename T>
  void get(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    } else {
      std::apply([&](auto... field) { (get(value.*field), ...); }, kFields<T>);
    }
  }

  void get(bool& flag) { flag = take(1)[0] != 0; }

  template <typename T, size_t N>
  void get(std::array<T, N>& numbers) {
    for (T& number : numbers) get(number);
  }

  // Grows with what is read, so that a damaged length cannot claim memory.
  template <typename T>
  void get(std::vector<T>& items) {
    if constexpr (std::is_same_v<T, uint64_t>) {
      const std::string_view bytes = take(length() * sizeof(T));
      items.resize(bytes.size() / sizeof(T));
      bytes.copy(reinterpret_cast<char*>(items.data()), bytes.size());
    } else {
      items.clear();
      for (uint32_t left = length(); left > 0; --left) get(items.emplace_back());
    }
  }

  template <typename... Alternatives>
  void get(std::variant<Alternatives...>& choice) {
    if (!choose(choice, length())) throw std::length_error("it names an unknown alternative");
    std::visit([&](auto& chosen) { get(chosen); }, choice);
  }

  void get(std::string& text) { text = take(length()); }
  void get(std::filesystem::path& path) { path = take(length()); }

 private:
  // Out of line, so that reading a field stays a few instructions.
  template <typename T>
  [[gnu::noinline]] static void set_default(T& value, auto field) {
    value.*field = T().*field;
  }

  uint32_t length() {
    uint32_t value = 0;
    get(value);
    return value;
  }

  std::string_view take(size_t size) {
    if (size > rest_.size()) fail_at_end();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  [[noreturn]] static void fail_at_end() { throw std::length_error("its fields run past its end"); }

  std::string_view rest_;
};

}  // namespace aqlprof::records
