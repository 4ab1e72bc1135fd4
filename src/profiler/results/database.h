// SQLite. Every failure throws std::runtime_error.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace aqlprof::results {

class Database {
 public:
  enum class Access : uint8_t { kRead, kWrite };

  // `failure` starts every message.
  Database(const std::filesystem::path& path, Access access, std::string failure);

  void execute(const std::string& statements) const;

 private:
  friend class Statement;

  void check(int status) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string failure_;
};

class Statement {
 public:
  Statement(const Database& database, const std::string& text);

  // Sets its parameters. Text must last until the last row has been read.
  template <typename... Values>
  void start(const Values&... values) {
    int place = 0;
    (bind(++place, values), ...);
  }

  template <typename... Values>
  void run(const Values&... values) {
    start(values...);
    while (next_row()) continue;
  }

  // After the last row it starts afresh.
  bool next_row();

  // Of the current row. Null gives 0 or no text.
  uint64_t integer(int column) const;
  uint32_t number(int column) const { return static_cast<uint32_t>(integer(column)); }
  double real(int column) const;
  std::string text(int column) const;

 private:
  template <typename T>
  void bind(int place, const std::optional<T>& value) {
    if (value) return bind(place, *value);
    bind_null(place);
  }
  void bind(int place, std::integral auto value) { bind_integer(place, static_cast<int64_t>(value)); }
  void bind(int place, std::floating_point auto value) { bind_real(place, value); }
  void bind(int place, std::string_view text);
  void bind_integer(int place, int64_t value);
  void bind_real(int place, double value);
  void bind_null(int place);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

}  // namespace aqlprof::results
