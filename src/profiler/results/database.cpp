#include "profiler/results/database.h"

#include <sqlite3.h>

#include <stdexcept>
#include <utility>

namespace aqlprof::results {

Database::Database(const std::filesystem::path& path, Access access, std::string failure)
    : handle_(nullptr, sqlite3_close), failure_(std::move(failure)) {
  const int mode = access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
  sqlite3* opened = nullptr;
  // A relative path could pass for one of SQLite's special names.
  const int status = sqlite3_open_v2(absolute(path).c_str(), &opened, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(status);
}

void Database::execute(const std::string& statements) const {
  check(sqlite3_exec(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

void Database::check(int status) const {
  if (status != SQLITE_OK) throw std::runtime_error(failure_ + ": " + sqlite3_errmsg(handle_.get()));
}

Statement::Statement(const Database& database, const std::string& text)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), text.c_str(), -1, &prepared, nullptr));
  handle_.reset(prepared);
}

bool Statement::next_row() {
  if (sqlite3_step(handle_.get()) == SQLITE_ROW) return true;
  database_.check(sqlite3_reset(handle_.get()));
  return false;
}

uint64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }

double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string Statement::text(int column) const {
  const unsigned char* text = sqlite3_column_text(handle_.get(), column);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

void Statement::bind(int place, std::string_view text) {
  const char* start = text.empty() ? "" : text.data();  // a null pointer would bind NULL
  database_.check(sqlite3_bind_text64(handle_.get(), place, start, text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bind_integer(int place, int64_t value) {
  database_.check(sqlite3_bind_int64(handle_.get(), place, value));
}

void Statement::bind_real(int place, double value) {
  database_.check(sqlite3_bind_double(handle_.get(), place, value));
}

void Statement::bind_null(int place) { database_.check(sqlite3_bind_null(handle_.get(), place)); }

}  // namespace aqlprof::results
